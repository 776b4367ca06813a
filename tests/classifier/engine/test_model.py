import io
import json
import math
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest

from classifier.engine import ACTIONS, Budget, Model, ModelError
from classifier.engine.features import extract
from classifier.engine.layers import probability
from classifier.engine.training import train
from tests.classifier.engine.samples import odd_texts, samples
from tests.classifier.engine.verdicts import actions


def test_the_point_is_that_of_plain_naive_bayes():
    texts, labels = samples(20, 30)
    model = train(texts, labels)
    features = [next(extract([text], model.parameters.spelling)).keys.tolist() for text in texts]
    known = {key for keys in features for key in keys}

    def log_likelihood(side):
        counts = {key: 1 + sum(key in keys for keys in side) for key in known}
        return sum(math.log(counts[key] / sum(counts.values())) for key in features[0])

    scores = model.score(texts[:1], model.thresholds(Budget()))
    expected = log_likelihood(features[:20]), log_likelihood(features[20:]), math.log(20 / 30)
    assert (scores.x[0], scores.y[0], scores.z) == pytest.approx(expected, rel=1e-5)


def test_budgets_hold_and_scores_are_calibrated_on_new_messages(model):
    texts, labels = samples(5000, 10_000, seed=1, stray=0.15)
    is_spam, scores = np.array(labels), model.score(texts, model.thresholds(Budget(0.01, 0.03)))
    assert 0.002 < (scores.action[~is_spam] == ACTIONS.index("block")).mean() < 0.012
    assert 0.01 < (scores.action[is_spam] == ACTIONS.index("pass")).mean() < 0.035
    for part in (scores.score < 0.3, scores.score > 0.7):
        assert scores.score[part].mean() == pytest.approx(is_spam[part].mean(), abs=0.03)


def test_a_text_scores_the_same_alone_and_in_a_batch(model, thresholds):
    texts = [*odd_texts(200), "赌博" * 50_000, *samples(50, 50, seed=2)[0]]
    together = model.score(texts, thresholds).score
    assert together.tolist() == [model.score([text], thresholds).score[0] for text in texts]
    assert ((together > 0) & (together < 1)).all()
    assert len(model.score([], thresholds).score) == 0


def test_huge_odds_still_rank():
    assert (np.diff(probability(np.array([-900, -60, -1, 0, 19, 21, 40, 60, 900]))) > 0).all()


def test_priors_alone_block_nothing():
    model = train(*samples(1000, 100))
    assert actions(model, ["", " \n", "\0\u200b"], rfs=0) == ["pass"] * 3
    assert "block" not in actions(model, ["สวัสดีครับ", "hello there", "😀😀"], rfs=0)
    assert actions(model, ["赌博发票贷款"], rfs=0) == ["block"]


def test_a_tiny_model_reviews_what_looks_like_spam_and_passes_the_rest():
    model = train(
        ["代开发票加微信", "注册送红包", "低息贷款", "今天吃什么", "明天开会", "到家了吗"], [1, 1, 1, 0, 0, 0]
    )
    assert actions(model, ["代开发票", "注册送红包", "今天开会吗", "good morning"]) == [
        "review",
        "review",
        "pass",
        "pass",
    ]


def test_clues_point_at_the_words_in_the_original_text(model):
    text = "\u200b🙂，賭博，你好，吃饭"
    clues = {text[clue.start : clue.end]: clue.weight for clue in model.clues(text, limit=2)}
    assert clues["賭博"] > 0 > clues["吃饭"]


def test_clues_are_ordered_apart_and_inside_the_text(model):
    for text in odd_texts(200):
        clues = model.clues(text, limit=3)
        covered = [at for clue in clues for at in range(clue.start, clue.end)]
        assert len(clues) <= 3
        assert len(covered) == len(set(covered) & set(range(len(text))))
        assert clues == sorted(clues, key=lambda clue: -abs(clue.weight))


def test_spam_gets_its_category_and_ham_none():
    texts, labels = samples(200, 200)
    categories = ["betting" if "赌博" in text else "invoices" if "发票" in text else "" for text in texts]
    model = Model.from_bytes(train(texts, labels, categories).to_bytes())
    assert model.categories == ("betting", "invoices")
    assert model.score(["赌博红包", "发票红包", "吃饭睡觉"], model.thresholds(Budget())).category.tolist() == [0, 1, -1]


def test_a_model_survives_its_file(model, thresholds):
    copy, texts = Model.from_bytes(model.to_bytes()), odd_texts(50)
    np.testing.assert_equal(
        asdict(copy.score(texts, copy.thresholds(Budget()))), asdict(model.score(texts, thresholds))
    )
    assert json.loads(json.dumps(copy.summary, allow_nan=False)) == model.summary
    assert [len(values) for values in copy.plane(7)] == [7, 7, 7]


def test_a_damaged_file_is_refused(model):
    data = model.to_bytes()
    middle = len(data) // 2
    for damaged in (b"", b"junk", data[:middle], data[:middle] + bytes(64) + data[middle + 64 :]):
        with pytest.raises(ModelError, match="damaged"):
            Model.from_bytes(damaged)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 999}, "format 999"), ({"linear.weights": np.zeros(3)}, "weights"), ({"linear.keys": {}}, "damaged")],
)
def test_a_foreign_file_is_refused(model, change, cause):
    file = io.BytesIO()
    np.savez(file, **{**np.load(io.BytesIO(model.to_bytes())), **change})
    with pytest.raises(ModelError, match=cause):
        Model.from_bytes(file.getvalue())


def test_importing_the_engine_loads_nothing_heavy():
    code = "import sys, classifier.engine; print(*{'numba', 'scipy', 'xgboost', 'django'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
