import json
from uuid import UUID

import pytest
from django.core.management import CommandError

from classifier.models import ModelVersion
from classifier.services import active_versions
from moderation.models import Run, Sample
from moderation.services.decisions import decide
from moderation.services.samples import delete_samples, relabel_sample
from tests.corpus import CLEAR_HAM, CLEAR_SPAM, labelled, write_jsonl


def live():
    return active_versions()["default"][0]


def test_a_small_model_goes_live_and_says_what_it_needs(trained):
    assert "It is live" in trained
    assert "more ham samples" in trained
    assert (Run.objects.get().state, live()) == ("done", ModelVersion.objects.get().pk)


def test_one_class_is_refused(command, tmp_path):
    command("import_samples", write_jsonl(tmp_path / "spam.jsonl", labelled(50, 0)))
    with pytest.raises(CommandError, match="ham"):
        command("train")
    assert not ModelVersion.objects.exists()


def test_evaluate_measures_and_draws(trained, command, tmp_path):
    rows = [*labelled(50, 49, seed=1), {"text": CLEAR_SPAM, "label": "ham"}]
    report = tmp_path / "report.html"
    figures = json.loads(command("evaluate", write_jsonl(tmp_path / "test.jsonl", rows), "--json", "--report", report))
    assert (figures["spam_recall"], figures["spam_precision"], figures["accuracy"]) == (1, 50 / 51, 0.99)
    assert report.read_text().count("<img") == 3


def test_evaluate_needs_a_model(command, tmp_path):
    with pytest.raises(CommandError, match="no model"):
        command("evaluate", write_jsonl(tmp_path / "test.jsonl", labelled(1, 1)))


def test_decisions_are_learned_and_corrections_unlearned(trained, command, api):
    texts = [
        f"翡翠手镯{words}原产地直供"
        for words in ("今日特价", "工厂清仓甩卖", "假一赔十", "全国包邮到家", "支持鉴定", "买一送一啦")
    ]

    def score():
        return api.moderate("翡翠手镯原产地直供", store=False)["score"]

    for text in texts:
        decide(UUID(api.moderate(text)["id"]), "block", reviewer=None)
    command("train")
    assert score() > 0.5
    for sample in Sample.objects.exclude(message=None):
        relabel_sample(sample, "ham", "", author=None)
    command("train")
    assert score() < 0.5


@pytest.fixture
def poisoned(command, api, tmp_path):
    """A good model is live, and an import with wrong labels will make the next one contradict the reviewers."""
    command("import_samples", write_jsonl(tmp_path / "samples.jsonl", labelled(200, 200)))
    for row in labelled(0, 40, seed=1):
        decide(UUID(api.moderate(row["text"])["id"]), "pass", reviewer=None)
    command("train")
    wrong = [{"text": row["text"], "label": "spam"} for row in labelled(0, 1000, seed=2)]
    command("import_samples", write_jsonl(tmp_path / "wrong.jsonl", wrong))
    return live()


def test_a_worse_model_stays_out_unless_it_follows_an_erasure(poisoned, command):
    assert "It is not live" in command("train")
    assert live() == poisoned
    delete_samples(Sample.objects.filter(pk=Sample.objects.earliest("pk").pk))
    assert "It is live" in command("train")
    assert live() > poisoned


def test_no_stored_model_remembers_a_sample_that_was_erased_before_the_last_training(trained, command):
    command("train")
    delete_samples(Sample.objects.filter(pk=Sample.objects.earliest("pk").pk))
    assert "erased samples: 2." in command("train")
    successor = ModelVersion.objects.get().pk
    command("train")
    assert list(ModelVersion.objects.values_list("pk", flat=True)) == [live(), successor]


def test_erased_samples_are_unlearned_even_when_too_few_are_left(trained, command, api):
    delete_samples(Sample.objects.filter(label="spam"))
    with pytest.raises(CommandError, match="erased samples: 1"):
        command("train")
    assert not ModelVersion.objects.exists()
    assert api.moderate(CLEAR_HAM)["versions"]["model"] is None


def test_rollback_is_one_click(trained, command, api, admin_client):
    first = live()
    command("train")
    assert api.moderate(CLEAR_HAM)["versions"]["model"] > first
    assert "Roll back" in admin_client.get("/admin/classifier/modelversion/").text
    assert "RFS" in admin_client.get(f"/admin/classifier/modelversion/{first}/change/").text
    admin_client.post(f"/admin/classifier/modelversion/{first}/activate")
    assert api.moderate(CLEAR_HAM)["versions"]["model"] == first


def test_a_damaged_model_is_refused_and_the_one_before_serves(trained, command, api):
    first = live()
    command("train")
    ModelVersion.objects.filter(pk=live()).update(checksum="wrong")
    assert api.moderate(CLEAR_HAM)["versions"]["model"] == first
