import json
from dataclasses import asdict
from pathlib import Path

import pytest

from classifier.engine import Budget, Model, features, scorer, warm_up
from classifier.engine.training import train
from tests.classifier.engine.samples import samples

STORED = Path(__file__).with_name("stored")


def test_a_model_of_format_1_scores_as_when_it_was_stored():
    """It was trained on `samples`. The expected values are those of the code that wrote it."""
    model = Model.from_bytes((STORED / "format-1.npz").read_bytes())
    expected = json.loads((STORED / "format-1.json").read_text(encoding="utf-8"))
    texts = expected.pop("texts")
    clues = [[(clue.start, clue.end, clue.weight) for clue in model.clues(text, 2)] for text in texts]
    assert clues == [[pytest.approx(clue, abs=1e-4) for clue in own] for own in expected.pop("clues")]
    scores = asdict(model.score(texts, model.thresholds(Budget(0.02, 0.03))))
    for name, values in expected.items():
        assert scores[name] == pytest.approx(values, rel=1e-5), name


def test_warming_up_compiles_what_every_model_needs(model):
    warm_up()
    english = train(["win cash", "win now", "see you", "see me"], [1, 1, 0, 0], ["a", "b", "", ""])
    for each in (model, english, Model.from_bytes(model.to_bytes()), Model.from_bytes(english.to_bytes())):
        for budget in (Budget(), Budget(rfs=1, rfh=2), Budget(rfs=3, minimum_risk=True)):
            each.score(samples(2, 2)[0], each.thresholds(budget))
            each.score([], each.thresholds(budget))
        each.clues("赌博")
    assert (len(scorer._score.signatures), len(features._extract.signatures)) == (1, 1)
