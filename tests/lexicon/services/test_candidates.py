import pytest

from lexicon.models import Candidate, Entry, LexiconVersion
from lexicon.services.candidates import Amendment, approve_candidates, reject_candidates, replace_mined, unwanted_words
from menshen.support.errors import Refusal
from tests.threads import DatabaseThreads


def mined(kind, word="", target=""):
    return Candidate(kind=kind, word=word, target=target, category="gambling", action="review", probability=0.9)


def approve(candidates):
    return approve_candidates({candidate.pk: Amendment() for candidate in candidates}, reviewer=None)


def test_nothing_is_live_until_approved_and_a_bulk_approval_is_one_version(api, list_word):
    for word in ("赌博", "中华", "黄片", "小姐", "福利"):
        list_word(word)
    candidates = replace_mined(
        [
            mined("word", "彩金"),
            mined("disguise", "小赌怡情", "赌博"),
            mined("unless", "牙膏", "中华"),
            mined("allow", "三黄片", "黄片"),
            mined("requires", "上门", "小姐"),
            mined("retire", target="福利"),
        ]
    )

    def words():
        return [hit["word"] for hit in api.moderate("送彩金，小赌怡情，中华牙膏，三黄片，这位小姐，员工福利")["hits"]]

    assert words() == ["中华", "黄片", "小姐", "福利"]
    approve(candidates)
    assert (words(), LexiconVersion.objects.count()) == (["彩金", "赌博"], 6)


def test_a_candidate_is_amended_while_approved(db):
    [candidate] = replace_mined([mined("word", "送彩金")])
    approve_candidates({candidate.pk: Amendment(word="彩金", category="fraud", action="block")}, reviewer=None)
    assert list(Entry.objects.values_list("word", "category", "action")) == [("彩金", "fraud", "block")]


def test_one_bad_approval_leaves_all_pending(db):
    with pytest.raises(Refusal, match="no longer listed"):
        approve(replace_mined([mined("word", "彩金"), mined("unless", "牙膏", "中华")]))
    assert (Entry.objects.count(), Candidate.objects.filter(state="pending").count()) == (0, 2)


def test_a_run_keeps_ids_drops_stale_candidates_and_never_repeats_a_rejected_one(db):
    kept, rejected, _ = replace_mined([mined("word", word) for word in ("彩金", "賬號", "过时")])
    reject_candidates([rejected.pk], reviewer=None)
    replace_mined([mined("word", "彩金"), mined("disguise", "账号", "别的")])
    assert list(Candidate.objects.filter(state="pending")) == [kept]
    assert unwanted_words() == ["賬號"]


def test_a_candidate_whose_meaning_changed_cannot_be_approved_from_an_old_page(list_word):
    list_word("博彩", action="block")
    seen = replace_mined([mined("word", "菠菜")])
    replace_mined([mined("disguise", "菠菜", "博彩")])
    assert approve(seen) == []
    assert Candidate.objects.get().state == "pending"


def test_a_disguise_given_its_own_action_becomes_an_entry(list_word):
    list_word("博彩")
    own, variant = replace_mined([mined("disguise", word, "博彩") for word in ("菠菜", "青菜")])
    unchanged = Amendment(category="gambling", action="review")
    approve_candidates({own.pk: Amendment(action="observe"), variant.pk: unchanged}, reviewer=None)
    assert set(Entry.objects.values_list("word", "action", "variants")) == {
        ("博彩", "review", "青菜"),
        ("菠菜", "observe", ""),
    }


def test_a_disabled_entry_comes_back_with_the_approved_action_and_takes_no_disguise(list_word):
    word, disguise = replace_mined([mined("word", "彩金"), mined("disguise", "采金", "彩金")])
    list_word("彩金", action="block", enabled=False)
    with pytest.raises(Refusal, match="no longer listed"):
        approve([disguise])
    approve([word])
    assert list(Entry.objects.values_list("action", "enabled")) == [("review", True)]


def test_two_people_approving_at_once_make_one_entry(transactional_db):
    candidates = replace_mined([mined("word", "彩金")])

    with DatabaseThreads(4) as people:
        assert sorted(map(len, people.map(approve, [candidates] * 4))) == [0, 0, 0, 1]
    assert (Entry.objects.count(), LexiconVersion.objects.count()) == (1, 1)
