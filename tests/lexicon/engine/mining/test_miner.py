import json
from dataclasses import asdict, replace
from itertools import permutations

import pytest

from lexicon.engine import Matcher, Term
from lexicon.engine.mining import REASONS, Judged, Listed, TooLittleData, mine
from tests.lexicon.engine.mining.planted import ALLUDED, ALLUSION, LISTED, NEW_WORDS, planted_samples

TEXTS, IS_SPAM = planted_samples()


def by_word(result):
    return {proposal.word: proposal for proposal in result.proposals}


@pytest.fixture(scope="module")
def result():
    return mine(TEXTS, IS_SPAM, LISTED, top=30)


def test_the_planted_words_come_first_and_whole(result):
    assert {proposal.word for proposal in result.proposals[:6]} == {*NEW_WORDS, ALLUSION}
    probabilities = [proposal.probability for proposal in result.proposals]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 1 >= probabilities[0] > 0.5 > probabilities[6] >= 0


def test_nothing_is_a_piece_or_a_copy_of_another_proposal_or_already_hit(result):
    assert not [(one, other) for one, other in permutations(by_word(result), 2) if one in other]
    assert not any(Matcher([entry.term for entry in LISTED]).find_many(list(by_word(result))))


def test_a_new_word_takes_the_category_of_its_company_and_never_blocks(result):
    proposals = by_word(result)
    assert [(proposals[word].category, proposals[word].action) for word in ("赌神盘", "假流水")] == [
        ("gambling", "review"),
        ("fraud", "review"),
    ]


def test_an_allusion_is_a_disguise_of_the_word_whose_place_it_takes(result):
    allusion = by_word(result)[ALLUSION]
    assert (allusion.kind, allusion.target, allusion.action) == ("disguise", ALLUDED, "block")
    assert ("stands_for", ALLUDED) in allusion.reasons


def test_the_backtest_is_what_the_matcher_would_do(result):
    caught = Matcher([entry.term for entry in LISTED]).find_many(TEXTS)
    for proposal in result.proposals[:6]:
        hit = [index for index, hits in enumerate(Matcher([Term(proposal.word)]).find_many(TEXTS)) if hits]
        spam = [index for index in hit if IS_SPAM[index]]
        assert (proposal.spam_hits, proposal.ham_hits) == (len(spam), len(hit) - len(spam))
        assert proposal.spam_newly_caught == sum(not caught[index] for index in spam)
        assert set() < set(proposal.examples) <= set(hit)


def test_the_result_is_json_and_its_reasons_are_known(result):
    stored = json.loads(json.dumps(asdict(result), allow_nan=False))
    assert {code for proposal in stored["proposals"] for code, _ in proposal["reasons"]} <= set(REASONS)
    assert min(result.loss_curve["held_out"]) < result.loss_curve["held_out"][0]
    assert sum(result.importances.values()) == pytest.approx(1)


def test_a_second_run_gives_the_same_and_reports_its_progress(result):
    fractions = []
    assert mine(TEXTS, IS_SPAM, LISTED, top=30, progress=lambda fraction, _: fractions.append(fraction)) == result
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_rejected_allowed_and_overturned_words_are_negatives():
    judged = [Judged("代考", f"代考 {number}", upheld=False) for number in range(3)]
    later = mine(TEXTS, IS_SPAM, LISTED, rejected=["賭神盤", "FreeBet"], allow=["假流水"], judged=judged, top=30)
    assert not {"赌神盘", "freebet", "假流水", "代考"} & by_word(later).keys()
    assert later.figures["rejected_strings"] == 4


def test_respellings_growth_floods_links_and_broken_text():
    contexts = [text for text, spam in zip(TEXTS, IS_SPAM, strict=True) if not spam][:8]
    added = [f"{text[:at]}{word}{text[at:]}" for at, word in ((4, "时时踩"), (6, "荷宫")) for text in contexts]
    added += [f"{text} http://promo.example.com/landing" for text in contexts]
    added += [f"{text} {'qwerty' * 30}" for text in contexts]
    added += [f"{text[:2]} grab your {text[2:]}" for text in contexts]
    added += [f"同一条广告，编号{number}" for number in range(100)] + ["", "\0\ud800", "啊" * 5000]
    listed = [replace(entry, term=replace(entry.term, exact=True)) for entry in LISTED]
    recent = [False] * len(TEXTS) + [True] * len(added)
    proposals = by_word(mine(TEXTS + added, IS_SPAM + [True] * len(added), listed, recent=recent))
    assert proposals["时时踩"].reasons[0] == ("sounds_like", "时时彩")
    assert proposals["荷宫"].reasons[0] == ("looks_like", "荷官")
    assert "growing" in dict(proposals["时时踩"].reasons)
    assert not [
        word
        for word in proposals
        if word in "同一条广告 http promo example com landing your" or "your" in word or "qwerty" in word
    ]


@pytest.mark.parametrize(
    ("texts", "is_spam", "listed", "message"),
    [
        ([], [], LISTED, "0 spam and 0 ham"),
        (TEXTS[:100], IS_SPAM[:100], LISTED, "100 spam and 0 ham"),
        (TEXTS, IS_SPAM, LISTED[:3], "the lexicon has 3"),
        (TEXTS, IS_SPAM, [Listed(Term(f"absent{n}"), "fraud", "review") for n in range(20)], "there are 0"),
        (list("abcdefghijklmnopqrstuvwxyzαβγδεζηθικλμνξοπρστυφχψω") * 2, [True] * 50 + [False] * 50, LISTED, "are 0"),
    ],
)
def test_too_little_data_says_what_is_missing(texts, is_spam, listed, message):
    with pytest.raises(TooLittleData, match=message):
        mine(texts, is_spam, listed)


def test_five_listed_words_are_enough():
    assert NEW_WORDS.keys() <= by_word(mine(TEXTS, IS_SPAM, LISTED[:5], top=40)).keys()


def test_labels_must_match_the_texts():
    with pytest.raises(ValueError, match="is_spam has 2 values for 1 texts"):
        mine(["text"], [True, False], LISTED)
