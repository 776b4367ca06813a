"""The engines that serve, called as a library."""

from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.hostile import hostile_texts
from benchmarks.speed.costs import Cost, time_batches, time_calls, time_once
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.peers import BATCH
from lexicon.engine import Matcher, Term
from lexicon.engine.compiled import term_of
from lexicon.services.versions import edited_snapshot, live_lexicon
from moderation.engine.mail import read_mail
from moderation.engine.pipeline import moderate
from moderation.models import DEFAULT_SCENE
from moderation.services.scenes import served_scene

MESSAGES_PER_CHARACTER = 4  # 250,000 characters at ten times the usual size


def time_matching(inputs: Inputs) -> dict[str, Cost]:
    terms, texts = [term_of(entry) for entry in edited_snapshot().entries], inputs.read_texts()
    Matcher([Term("门神")]).find("门神")  # loads the tables and the compiled code
    building, matcher = time_once(partial(Matcher, terms)).per(len(terms)), Matcher(terms)
    costs = {
        "build": building,
        "batch": time_batches(matcher.find_many, texts, BATCH),
        "single": time_calls(matcher.find, texts[: inputs.size.calls * 10]),
    }
    matcher = Matcher([Term(term.word, exact=True) for term in terms])  # without their rules, as the peers have them
    return costs | {"exact": time_batches(matcher.find_many, texts, BATCH)}


def time_scoring(inputs: Inputs) -> dict[str, Cost]:
    scorer = served_scene(DEFAULT_SCENE).scorer
    assert scorer
    return _in_batches_and_alone(lambda texts: scorer.model.score(texts, scorer.thresholds), inputs)


def time_pipeline(inputs: Inputs) -> dict[str, Cost]:
    lexicon, served = live_lexicon.get(), served_scene(DEFAULT_SCENE)
    return _in_batches_and_alone(lambda texts: moderate(texts, lexicon, served.policy, served.scorer, {}), inputs)


def time_reading_mail(inputs: Inputs, corpora: list[str]) -> dict[str, Cost]:
    costs = {}
    for corpus in corpora:
        mails = inputs.read_mails(corpus)[: inputs.size.calls]
        time_calls(read_mail, mails)  # some mails need a library that is imported on first use
        costs[corpus] = time_calls(read_mail, mails)
    return costs


def time_hostile_texts(inputs: Inputs) -> dict[str, Cost]:
    length, find = inputs.size.messages // MESSAGES_PER_CHARACTER, live_lexicon.get().matcher.find
    texts = {"ordinary text": "".join(inputs.read_texts())[:length], **dict(hostile_texts(length))}
    find("门神")
    return {name: time_once(partial(find, text)).per(len(text)) for name, text in texts.items()}


def _in_batches_and_alone(judge: Callable[[Sequence[str]], object], inputs: Inputs) -> dict[str, Cost]:
    texts = inputs.read_texts()
    return {
        "batch": time_batches(judge, texts, BATCH),
        "single": time_batches(judge, texts[: inputs.size.calls * 10], 1),
    }
