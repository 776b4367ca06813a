import gzip
import json
from uuid import UUID

import pytest
from django.core.management import CommandError

from moderation.engine.records import Record
from moderation.models import Sample, SampleImport, Scene
from moderation.services import sample_imports
from moderation.services.decisions import decide
from moderation.services.samples import current_samples
from tests.corpus import labelled, write_jsonl


def labels():
    return {sample.text: sample.is_spam for sample in current_samples()}


def test_importing_again_adds_nothing(command, tmp_path):
    path = tmp_path / "samples.jsonl.gz"
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in labelled(20, 30)).encode()))
    assert "Added 50 samples (20 spam, 30 ham)" in command("import_samples", path)
    assert "Added 0 samples" in command("import_samples", path)
    assert (Sample.objects.count(), SampleImport.objects.count()) == (50, 1)
    assert "Added 50 samples" in command("import_samples", path, "--scene", "mail")


def test_a_bad_row_is_named_and_nothing_changes(command, tmp_path, monkeypatch):
    command("import_samples", write_jsonl(tmp_path / "old.jsonl", [{"text": "旧的", "label": "ham"}]))
    monkeypatch.setattr(sample_imports, "CHUNK", 10)
    rows = [{"text": "旧的", "label": "spam"}, *labelled(20, 20), {"text": "坏的", "label": "maybe"}]
    with pytest.raises(CommandError, match="line 42"):
        command("import_samples", write_jsonl(tmp_path / "new.jsonl", rows))
    assert (labels(), Sample.objects.count()) == ({"旧的": False}, 1)


def test_staged_samples_are_unseen_and_a_parallel_import_makes_no_copies(db, monkeypatch):
    monkeypatch.setattr(sample_imports, "CHUNK", 1)
    scene, record = Scene.objects.get(slug="default"), Record("一样的", "spam", "", "", None)

    def records():
        yield record
        assert (Sample.objects.count(), labels()) == (1, {})
        sample_imports.import_samples([record], scene, source="beside")

    counts = sample_imports.import_samples(records(), scene, source="first")
    assert (counts.spam, counts.known, Sample.objects.count()) == (0, 1, 1)


def test_an_import_corrects_an_import_but_not_a_reviewer(command, api, tmp_path):
    def load(label):
        return command(
            "import_samples", write_jsonl(tmp_path / "s.jsonl", [{"text": t, "label": label} for t in "甲乙"])
        )

    load("spam")
    decide(UUID(api.moderate("乙")["id"]), "block", reviewer=None)
    assert "1 contradict a reviewer" in load("ham")
    assert labels() == {"甲": False, "乙": True}


def test_odd_texts_are_stored(command, tmp_path):
    rows = [{"text": text, "label": "spam"} for text in ("", "a\0b", "c\ud800")]
    assert "1 have no text" in command("import_samples", write_jsonl(tmp_path / "odd.jsonl", rows))
    assert list(labels()) == ["a\ufffdb", "c\ufffd"]


@pytest.mark.parametrize("name", ["import_samples", "import_lexicon", "scan"])
def test_a_missing_file_is_named(command, name):
    with pytest.raises(CommandError, match=r"nowhere\.txt"):
        command(name, "nowhere.txt")


@pytest.mark.parametrize("arguments", [("import_samples", "x"), ("scan", "x"), ("evaluate", "x"), ("train",)])
def test_an_unknown_scene_is_named(command, arguments):
    with pytest.raises(CommandError, match="no scene 'nowhere'"):
        command(*arguments, "--scene", "nowhere")


def test_scan_answers_in_order_and_stores_nothing(command, list_word, tmp_path, capsysbinary):
    list_word("香烟", "block")
    texts = ["你好", "低价香*烟", "", "\ud800"] * 600
    command("scan", write_jsonl(tmp_path / "texts.jsonl", [{"text": text} for text in texts]))
    verdicts = [json.loads(line) for line in capsysbinary.readouterr().out.splitlines()]
    assert [verdict["action"] for verdict in verdicts] == ["pass", "block", "pass", "pass"] * 600
    assert not Scene.objects.get(slug="default").message_set.exists()
