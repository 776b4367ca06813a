"""The engines that learn, called as a library."""

from itertools import islice

from benchmarks.speed.costs import Cost, time_once
from benchmarks.speed.inputs import SMALL, Inputs
from classifier.engine.training import train
from lexicon.engine.compiled import term_of
from lexicon.engine.mining import Listed, mine
from lexicon.services.versions import edited_snapshot


def compile_training(inputs: Inputs) -> None:
    """Only the first training after an install waits for the compiler."""
    texts, is_spam = map(list, zip(*islice(inputs.read_samples(), SMALL.samples), strict=True))
    train(texts, is_spam)


def time_training(inputs: Inputs) -> Cost:
    texts, is_spam = map(list, zip(*inputs.read_samples(), strict=True))
    return time_once(lambda: train(texts, is_spam)).per(len(texts))


def time_mining(inputs: Inputs) -> Cost:
    texts, is_spam = map(list, zip(*inputs.read_samples(), strict=True))
    listed = [Listed(term_of(entry), entry.category, entry.action) for entry in edited_snapshot().entries]
    return time_once(lambda: mine(texts, is_spam, listed)).per(len(texts))
