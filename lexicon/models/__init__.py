from lexicon.models.candidates import Candidate
from lexicon.models.entries import AllowedPhrase, Category, Entry, EntryAction
from lexicon.models.versions import Change, LexiconVersion

__all__ = ["AllowedPhrase", "Candidate", "Category", "Change", "Entry", "EntryAction", "LexiconVersion"]
