from random import Random

import pytest
from django.db import connection

from lexicon.engine.snapshot import Listing, differences
from lexicon.models import AllowedPhrase, Change, Entry, LexiconVersion
from lexicon.services.entries import delete_entries, delete_phrases, roll_back, save_entry, save_phrase, update_entries
from lexicon.services.imports import load_starter_lexicon
from lexicon.services.versions import KEPT_COPIES, edited_snapshot, live_lexicon, prune_snapshots, read_snapshot
from menshen.support.errors import Refusal

pytestmark = pytest.mark.django_db


def add(word, **fields):
    return save_entry(Listing(word, "advert", "review", **fields), author=None)


def hits(text):
    return [hit.word for hit in live_lexicon.get().find_many([text], "default")[0]]


def test_an_edit_that_changes_nothing_publishes_nothing():
    add("香烟")
    update_entries(Entry.objects.all(), author=None, action="review")
    assert LexiconVersion.objects.count() == 1


def test_rollback_restores_everything_as_a_new_version():
    add("中华", requires=("烟", "软包"), note="两个意思")
    gambling = add("赌博")
    save_phrase("禁止赌博", author=None)
    good, before = LexiconVersion.objects.first(), edited_snapshot()

    delete_entries(Entry.objects.filter(word="中华"), author=None)
    save_entry(Listing("賭博", "fraud", "block"), replacing=gambling.pk, author=None)
    save_phrase("严禁赌博", replacing=AllowedPhrase.objects.get().pk, author=None)
    add("你好")
    roll_back(good, author=None)
    after = edited_snapshot()
    assert (set(after.entries), after.allowed) == (set(before.entries), before.allowed)
    assert (live_lexicon.get().version, hits("你好，禁止赌博，软包中华")) == (8, ["中华"])


def test_a_disabled_entry_does_not_hit():
    add("香烟", enabled=False)
    assert hits("低价香烟") == []


def test_a_damaged_version_is_refused_and_the_next_edit_mends_it():
    add("香烟")
    add("赌博")
    LexiconVersion.objects.filter(pk=2).update(data=b"damaged")
    assert hits("香烟，赌博") == ["香烟"]
    with pytest.raises(Refusal, match="checksum"):
        roll_back(LexiconVersion.objects.get(pk=2), author=None)
    update_entries(Entry.objects.all(), author=None, action="review")
    assert hits("香烟，赌博") == ["香烟", "赌博"]


@pytest.mark.only_on("sqlite")
def test_a_version_whose_bytes_have_turned_into_text_is_only_damaged():
    add("香烟")
    add("赌博")
    connection.cursor().execute("UPDATE lexicon_lexiconversion SET data = data || 'x' WHERE number = 2")
    assert hits("香烟，赌博") == ["香烟"]


def test_with_no_readable_version_the_entries_serve():
    add("香烟")
    LexiconVersion.objects.update(checksum="wrong")
    assert (hits("香烟"), live_lexicon.get().version) == (["香烟"], 0)


def with_copies():
    return sorted(version.pk for version in LexiconVersion.objects.all() if version.data)


def test_pruned_versions_can_all_be_read_and_rolled_back_to():
    chance, states = Random(0), {}
    for step in range(70):
        word = chance.choice(["香烟", "赌博", "发票", "彩票"])
        entry, phrase = Entry.objects.filter(word=word), AllowedPhrase.objects.filter(phrase=word)
        if chance.random() < 0.3:
            delete_phrases(phrase, author=None) if phrase else save_phrase(word, author=None)
        elif not entry:
            add(word, unless=("禁止",))
        elif chance.random() < 0.3:
            delete_entries(entry, author=None)
        else:
            update_entries(entry, author=None, action=chance.choice(["mask", "block"]), note=str(step))
        states[LexiconVersion.objects.first()] = edited_snapshot()
        if step % 20 == 9:
            list(prune_snapshots())
    assert with_copies() == list(range(71 - KEPT_COPIES, 71))
    for version, state in states.items():
        assert not list(differences(read_snapshot(version), state))
    early = LexiconVersion.objects.get(pk=7)
    roll_back(early, author=None)
    assert not list(differences(edited_snapshot(), states[early]))


def test_pruning_keeps_a_fall_back_for_damaged_versions():
    for number in range(KEPT_COPIES + 3):
        add(f"词语{number}号")
    LexiconVersion.objects.filter(pk__gt=3).update(data=b"damaged")
    list(prune_snapshots())
    assert (with_copies()[0], live_lexicon.get().version) == (3, 3)


def test_a_history_that_does_not_lead_back_is_never_trusted():
    for number in range(KEPT_COPIES + 3):
        add(f"词语{number}号")
    Change.objects.filter(version=3).delete()
    list(prune_snapshots())
    assert with_copies()[:2] == [2, 4]
    Change.objects.filter(version=2).delete()
    with pytest.raises(Refusal, match="does not lead back"):
        roll_back(LexiconVersion.objects.get(pk=1), author=None)


def test_a_damaged_change_is_refused_and_does_not_stop_the_pruning():
    for number in range(KEPT_COPIES + 3):
        add(f"词语{number}号")
    damage = {"before": {"word": 7}}
    Change.objects.filter(version=3).update(**damage)
    list(prune_snapshots())
    assert with_copies()[:2] == [2, 4]
    Change.objects.filter(version=2).update(**damage)
    with pytest.raises(Refusal, match="version 1 cannot be read"):
        read_snapshot(LexiconVersion.objects.get(pk=1))


def test_the_starter_lexicon_leaves_listed_words_alone():
    add("香烟", note="mine")
    assert load_starter_lexicon() >= 600
    assert Entry.objects.get(word="香烟").note == "mine"
    assert "代开发票" in hits("本公司代开发票")
