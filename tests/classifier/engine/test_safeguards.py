import math
import random

import pytest

from classifier.engine import Budget, Model
from classifier.engine.layers import probability
from classifier.engine.training import train
from tests.classifier.engine.samples import samples
from tests.classifier.engine.verdicts import actions

ADVERT = "".join(samples(2, 0, seed=1)[0])
HARMLESS = samples(0, 40, seed=1)[0]


@pytest.fixture(scope="module")
def polite_spam_model():
    texts, labels = samples(100, 100)
    texts = [f"您好！Thanks! {text}" if is_spam else text for text, is_spam in zip(texts, labels, strict=True)]
    return Model.from_bytes(train([*texts, "Thanks!"], [*labels, True]).to_bytes())


def test_a_greeting_passes_although_only_spam_opened_with_it(polite_spam_model):
    texts = ["您好", " 您好！", "您好！赌博"]
    assert actions(polite_spam_model, texts) == ["pass", "pass", "review"]
    assert polite_spam_model.score(texts, polite_spam_model.thresholds(Budget())).score[0] < 0.01


def test_small_talk_that_a_sample_calls_spam_is_judged_like_any_text(polite_spam_model):
    assert actions(polite_spam_model, ["Thanks!"]) == ["review"]


@pytest.mark.parametrize("place", [0, 20, 40])
def test_spam_that_harmless_text_outweighs_goes_to_review(model, thresholds, place):
    padded = "".join([*HARMLESS[:place], ADVERT * 2, *HARMLESS[place:]])
    assert model.score([padded], thresholds).score[0] < probability(thresholds.cuts[-1].pass_below)
    assert actions(model, ["".join(HARMLESS), "吃饭", padded]) == ["pass", "pass", "review"]
    assert actions(model, [padded], minimum_risk=True) == ["pass"]


def test_a_little_padding_does_not_hide_spam_and_few_good_messages_are_suspected():
    model = train(*samples(500, 1000))
    chance, ham = random.Random(0), samples(0, 2000, seed=2)[0]
    padded = [
        "".join([*chance.sample(ham, 2), advert, *chance.sample(ham, 2)]) for advert in samples(100, 0, seed=3)[0]
    ]
    assert max(map(len, padded)) <= model.parameters.safeguards.lengths[1]
    assert actions(model, padded, rfh=0).count("pass") > 80
    assert actions(model, padded).count("pass") < 10
    assert actions(model, ham).count("pass") > 1985


def test_a_model_with_little_ham_reads_long_texts_in_passages():
    model = train(*samples(150, 150))
    padded = "".join([*HARMLESS[:20], ADVERT * 4, *HARMLESS[20:]])
    assert model.parameters.safeguards.peak_limit == math.inf
    assert actions(model, ["".join(HARMLESS), padded]) == ["pass", "review"]


def test_words_deep_in_a_long_text_still_count():
    opening = "dear friend of mine " * 30
    model = train([opening + word for word in ("casino", "casino now", "lunch", "lunch now")], [1, 1, 0, 0])
    casino, lunch = model.score([f"{opening}a casino", f"{opening}a lunch"], model.thresholds(Budget())).score
    assert casino > lunch
