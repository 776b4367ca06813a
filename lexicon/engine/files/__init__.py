"""Reading the text files and spreadsheets that people import."""

from lexicon.engine.files.errors import InputError

__all__ = ["InputError"]
