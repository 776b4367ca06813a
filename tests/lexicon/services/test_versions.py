import pytest

from lexicon.engine.snapshot import Listing
from lexicon.models import AllowedPhrase, Entry, LexiconVersion
from lexicon.services.entries import delete_entries, roll_back, save_entry, save_phrase, update_entries
from lexicon.services.imports import load_starter_lexicon
from lexicon.services.versions import edited_snapshot, live_lexicon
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


def test_the_starter_lexicon_leaves_listed_words_alone():
    add("香烟", note="mine")
    assert load_starter_lexicon() >= 600
    assert Entry.objects.get(word="香烟").note == "mine"
    assert "代开发票" in hits("本公司代开发票")
