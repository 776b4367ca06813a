"""The entries' own page needs scenes and samples, so `moderation` registers it."""

from lexicon.admin import categories, phrases, versions

__all__ = ["categories", "phrases", "versions"]
