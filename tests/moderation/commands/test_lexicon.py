import json
from uuid import UUID

import pytest
from django.core.management import CommandError

from lexicon.models import Candidate, Entry, LexiconVersion
from moderation.models import Run
from moderation.services.decisions import decide
from tests.corpus import labelled, write_jsonl


@pytest.fixture
def load(command, tmp_path):
    def run(content, *options, name="words.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("import_lexicon", tmp_path / name, *options)

    return run


def actions():
    return dict(Entry.objects.values_list("word", "action"))


def test_risky_words_start_as_observe_unless_the_import_names_an_action(load, command, tmp_path):
    command("import_samples", write_jsonl(tmp_path / "samples.jsonl", labelled(50, 50)))
    load("彩金\n图书馆\n赌\n没见过的词\n", name="words.txt")
    assert actions() == {"彩金": "review", "图书馆": "observe", "赌": "observe", "没见过的词": "review"}
    load("公园\n烟\n", "--action", "block", name="words.txt")
    assert (actions()["公园"], actions()["烟"]) == ("block", "block")


def test_a_listed_word_takes_what_is_given_and_keeps_the_rest(load):
    load("word,category,action,requires\n中华,tobacco,block,烟|软包\n")
    assert "0 words; 1 changed" in load("词语;分类\n中華;Advert\n".encode("gbk"))
    entry = Entry.objects.get()
    assert (entry.word, entry.category_id, entry.action, entry.requires) == ("中华", "advert", "block", "烟\n软包")
    assert "1 unchanged" in load("中华\n", name="words.txt")
    assert LexiconVersion.objects.count() == 2


@pytest.mark.parametrize("row", ["赌博,maybe,", f"{'长' * 101},block,", "赌博,block,nowhere", "香煙,review,"])
def test_a_bad_row_is_named_and_nothing_is_imported(load, row):
    with pytest.raises(CommandError, match="line 3"):
        load(f"word,action,scenes\n香烟,block,\n{row}\n")
    assert not Entry.objects.exists()


def test_a_category_may_be_named_as_the_pages_show_it(load):
    load("word,category\n裸聊,Adult services\n代开发票,ＡＤＶＥＲＴ\n私服,游戏\n外挂,遊戲")
    categories = dict(Entry.objects.values_list("word", "category"))
    assert categories == {"裸聊": "adult", "代开发票": "advert", "私服": "游戏", "外挂": "游戏"}


def test_a_full_stop_after_a_category_makes_no_new_one(load):
    load("word,category\n刷单,fraud.\n私服,游戏\n外挂,游戏。")
    assert dict(Entry.objects.values_list("word", "category")) == {"刷单": "fraud", "私服": "游戏", "外挂": "游戏"}


def test_an_accent_makes_the_same_word_however_it_was_typed(load, api):
    load("cafe\u0301 prize\n", name="words.txt")
    assert "1 unchanged" in load("caf\u00e9 prize\n", name="words.txt")
    assert api.moderate("win the caf\u00e9 prize")["action"] == "review"


def test_long_file_names_fit_in_the_versions_summary(command, tmp_path):
    # Each mark is a character to PostgreSQL, which refuses a value that is too long.
    paths = [tmp_path / f"{'น้ำ' * 20}{number}.txt" for number in range(5)]
    for path in paths:
        path.write_text("香烟\n")
    command("import_lexicon", *paths)
    assert len(LexiconVersion.objects.get().summary) == 200


def test_a_dry_run_changes_nothing(load):
    assert "Would add 1 words" in load("香烟\n", "--dry-run")
    assert not Entry.objects.exists()


def test_mining_with_too_little_says_so_and_changes_nothing(command, capsys):
    assert command("mine", "--json") == ""
    assert "Nothing was mined" in capsys.readouterr().err
    assert (Run.objects.get().state, Candidate.objects.count()) == ("skipped", 0)


def test_overturned_hits_lead_to_a_rule_that_separates_the_senses(command, api, list_word):
    list_word("中华", category="tobacco")
    for ending in ("私聊我", "今天到货", "要的赶紧", "价格很好", "还有几份", "同城可送", "朋友推荐", "超市也有"):
        decide(UUID(api.moderate(f"整条中华，{ending}")["id"]), "block", reviewer=None)
        decide(UUID(api.moderate(f"中华的牙膏，{ending}")["id"]), "pass", reviewer=None)
    best = json.loads(command("mine", "--json").splitlines()[0])
    assert (best["target"], best["overturned_fixed"], best["upheld_lost"]) == ("中华", 8, 0)
    assert "牙膏" in best["word"] or "条" in best["word"]
