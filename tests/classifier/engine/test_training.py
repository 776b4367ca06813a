import random

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from classifier.engine import Budget, stacker
from classifier.engine.evidence import COLUMNS, Evidence, length_factor
from classifier.engine.families import FAMILY_BITS
from classifier.engine.features import Features
from classifier.engine.training import TrainingError, corpus, is_worse, svm, train, trainer
from classifier.engine.training.duplicates import group_texts
from classifier.engine.training.linear import Learner
from classifier.engine.training.stacking import fit_stacker
from tests.classifier.engine.samples import FILLERS, HAM_WORDS, SPAM_WORDS, samples


def scores(model, texts):
    return model.score(texts, model.thresholds(Budget())).score


@pytest.mark.parametrize(
    ("labels", "cause"), [([1] * 4, "4 spam and 0 ham"), ([1, 0, 0, 0], "1 spam and 3 ham"), ([1, 0], "2 labels")]
)
def test_unusable_samples_are_refused_with_the_cause(labels, cause):
    with pytest.raises(TrainingError, match=cause):
        train(["a", "b", "c", "d"], labels)


@pytest.mark.parametrize("texts", [[""] * 4, ["同一句"] * 4, ["\ud800", "\0", "!", " "], ["甲", "甲", "乙", "乙"]])
def test_degenerate_samples_give_a_model_that_never_blocks(texts):
    model = train(texts, [True, True, False, False])
    assert not model.thresholds(Budget()).can_block
    assert np.isfinite(scores(model, [*texts, "别的"])).all()


def test_training_is_repeatable_and_reports_its_progress():
    steps = []
    first = train(*samples(150, 150), progress=lambda fraction, stage: steps.append(fraction))
    assert first.to_bytes() == train(*samples(150, 150)).to_bytes()
    assert (steps, steps[0], steps[-1]) == (sorted(steps), 0, 1)


def test_copies_of_samples_with_random_labels_do_not_pass_for_skill():
    texts, labels = samples(200, 200, stray=0.5)
    model = train([text + ending for text in texts for ending in ("", "!", "啊", "呀")], np.repeat(labels, 4))
    assert model.summary["metrics"]["accuracy"] < 0.6
    assert model.thresholds(Budget()).ham_needed > 2995 - 220


def test_near_duplicates_are_grouped_whatever_their_order():
    advert = "本公司长期代开各类正规发票，点数优惠，验证后付款，联系王经理"
    texts = [advert, advert.replace("王", "李"), " ".join(advert), "今天晚上一起吃饭吗", "😀", "🙂"]
    groups = group_texts(texts).groups
    assert (len(set(groups[:3])), len(set(groups))) == (1, 4)
    assert (group_texts(texts[::-1]).groups[::-1] == groups).all()


def test_long_texts_in_a_small_alphabet_are_not_duplicates():
    chance = random.Random(0)
    texts = [" ".join(str(chance.randrange(5000)) for _ in range(2000)) for _ in range(20)]
    assert len(set(group_texts(texts).groups)) == 20


def test_one_decision_of_a_reviewer_is_learned_even_when_the_vocabulary_is_full(monkeypatch):
    monkeypatch.setattr(corpus, "MAX_FEATURES", 1000)
    texts, labels = samples(300, 600)
    texts, labels = [*texts, "周末私聊看盘口吃饭"], [*labels, True]
    assert scores(train(texts, labels), texts[-1:]) < 0.5
    assert scores(train(texts, labels, must_learn=np.arange(901) == 900), texts[-1:]) > 0.5


def test_a_model_from_bad_labels_is_worse_and_one_from_more_samples_is_not():
    texts, labels = samples(400, 400, stray=0.1)
    reviewed = np.ones(800, bool)
    good, older = train(texts, labels, must_learn=reviewed), train(texts[::2], labels[::2])
    bad = train(texts, np.logical_not(labels))
    assert is_worse(bad, good, texts, labels).worse
    assert not is_worse(good, bad, texts, labels).worse
    comparison = is_worse(good, older, texts, labels, reviewed)
    assert not comparison.worse
    assert comparison.holdout_size > 750


def test_a_model_gets_no_credit_for_remembering_its_samples():
    texts, labels = samples(200, 200, stray=0.5)
    comparison = is_worse(train(*samples(200, 200, seed=1, stray=0.5)), train(texts, labels), texts, labels)
    assert comparison.active_errors > 150
    assert not comparison.worse


def test_a_large_bad_import_cannot_outvote_the_reviewers():
    (reviewed, labels), (imported, true_labels) = samples(60, 60), samples(300, 300, seed=1)
    texts, all_labels = reviewed + imported, labels + [not label for label in true_labels]
    must_learn = np.arange(len(texts)) < len(reviewed)
    assert is_worse(train(texts, all_labels), train(reviewed, labels), texts, all_labels, must_learn).worse


def disputed_samples(count, seed, wrong_labels):
    """One word makes a text spam, whatever else it says."""
    chance, labels = random.Random(seed), np.arange(count) % 2 == 0
    words = [chance.choices(FILLERS + HAM_WORDS, k=8) + chance.sample(SPAM_WORDS, int(label)) for label in labels]
    texts = ["".join(chance.sample(own, 8 + label)) for own, label in zip(words, labels.tolist(), strict=True)]
    return texts, labels ^ (np.random.default_rng(seed).random(count) < wrong_labels)


def test_wrong_labels_mislead_the_chosen_recipe_less_than_the_plain_one(monkeypatch):
    taught, (texts, is_spam) = disputed_samples(900, 0, wrong_labels=0.2), disputed_samples(2000, 1, wrong_labels=0)
    chosen_errors = ((scores(train(*taught), texts) >= 0.5) != is_spam).sum()
    monkeypatch.setattr(trainer, "MIN_GROUPS_TO_CHOOSE", 10_000)
    assert chosen_errors < 0.8 * ((scores(train(*taught), texts) >= 0.5) != is_spam).sum()


def test_a_recipe_that_does_worse_on_held_out_samples_is_not_used(monkeypatch):
    taught = disputed_samples(900, 0, wrong_labels=0.2)
    monkeypatch.setattr(trainer, "TOLERANT", (Learner(svm.Loss(1e-4)),) * 3)
    chosen = train(*taught).to_bytes()
    monkeypatch.setattr(trainer, "MIN_GROUPS_TO_CHOOSE", 10_000)
    assert chosen == train(*taught).to_bytes()


def test_the_svm_agrees_with_liblinear(monkeypatch):
    monkeypatch.setattr(svm, "EPOCHS", 200)
    chance = np.random.default_rng(0)
    present, scales, labels = chance.random((80, 30)) < 0.3, chance.uniform(1, 4, 30), chance.random(80) < 0.4
    variances = chance.uniform(1, 4, 30)
    keys = (present.nonzero()[1] + 1 << FAMILY_BITS).astype(np.uint32)
    features = Features(keys, np.append(0, present.sum(axis=1).cumsum()), np.empty(0))
    ours = svm.fit_svm(features, np.arange(80), labels, np.ones(80), svm.Loss(2.0), scales, variances, 0.5)
    factors = length_factor(present @ scales, ours.typical_size, 0.5)
    vectors = present * np.sqrt(variances) * factors[:, None]
    theirs = LinearSVC(C=2, intercept_scaling=svm.BIAS_SCALE**0.5, tol=1e-8).fit(vectors, labels)
    assert present @ ours.weights * factors + ours.bias == pytest.approx(theirs.decision_function(vectors), abs=1e-3)


def test_the_trees_learn_what_no_vote_can():
    columns = np.random.default_rng(0).normal(size=(4000, COLUMNS)).astype(np.float32)
    is_spam = (abs(columns[:, 9]) > 0.7) & (columns[:, 20] < 1)
    evidence = Evidence(*[np.zeros(1000, bool)] * 5, columns[3000:])
    log_odds = stacker.log_odds(fit_stacker(columns[:3000], is_spam[:3000]), evidence)
    assert ((log_odds > 0) == is_spam[3000:]).mean() > 0.97
