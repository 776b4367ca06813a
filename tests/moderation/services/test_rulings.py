"""A reviewer's decision and exact repeats of its text."""

from uuid import UUID

import pytest

from moderation.models import Decision, Sample
from moderation.services.decisions import decide

TEXT = "出售香烟和彩票"


@pytest.fixture
def queued(api, list_word):
    list_word("香烟")
    return UUID(api.moderate(TEXT)["id"])


def outcome(api, text=TEXT, **fields):
    verdict = api.moderate(text, **fields)
    return verdict["action"], verdict["decided_by"]


def test_it_applies_to_the_same_text_in_the_same_scene(api, queued):
    decide(queued, "pass", reviewer=None)
    assert outcome(api) == ("pass", "reviewer")
    assert outcome(api, f"{TEXT}!") == outcome(api, scene="mail") == ("review", "lexicon")


def test_the_latest_counts_and_there_is_one_sample(api, queued):
    decide(queued, "pass", reviewer=None)
    decide(queued, "block", category="fraud", reviewer=None)
    assert api.moderate(TEXT)["categories"][0] == "fraud"
    assert outcome(api) == ("block", "reviewer")
    assert (Decision.objects.count(), Sample.objects.get().label) == (2, "spam")


def test_a_pass_yields_to_an_entry_added_since_but_not_to_an_edited_note(api, queued, list_word):
    decide(queued, "pass", reviewer=None)
    list_word("香烟", note="edited")
    assert outcome(api) == ("pass", "reviewer")
    list_word("彩票", "block")
    assert outcome(api) == ("block", "lexicon")


def test_a_verdict_never_becomes_a_sample(queued):
    assert not Sample.objects.exists()
