"""The lexicon matcher. Importing it is cheap: tables and compiled code load when the first `Matcher` is made."""

from lexicon.engine.matcher import Matcher
from lexicon.engine.terms import KINDS, MAX_WORD_LENGTH, REASONS, Hit, NearHit, Term, check_word

__all__ = ["KINDS", "MAX_WORD_LENGTH", "REASONS", "Hit", "Matcher", "NearHit", "Term", "check_word"]
