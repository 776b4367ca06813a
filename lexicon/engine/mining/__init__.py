"""Propose new words for the lexicon. This imports the training libraries, so serving processes must not import it."""

from lexicon.engine.mining.miner import mine
from lexicon.engine.mining.values import REASONS, Judged, Listed, MiningResult, Proposal, TooLittleData

__all__ = ["REASONS", "Judged", "Listed", "MiningResult", "Proposal", "TooLittleData", "mine"]
