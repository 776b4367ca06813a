import json

import pytest
from django.db import connection

from classifier.models import Activation, ModelVersion
from classifier.services import KEPT_LIVE, KEPT_NEWEST, activate_model, active_versions, load_active_model
from lexicon.models import LexiconVersion
from menshen.support.errors import Refusal
from moderation.models import Run
from moderation.services import housekeeping, nightly, runs, scenes
from tests.corpus import CLEAR_HAM, CLEAR_SPAM


def copies(count, *, live=True):
    """More versions, like the oldest."""
    made = []
    for _ in range(count):
        version = ModelVersion.objects.last()
        version.pk = None
        version.save()
        made.append(version.pk)
        if live:
            Activation.objects.create(version=version)
    return made


def stored():
    return sorted(ModelVersion.objects.values_list("pk", flat=True))


@pytest.fixture
def restart(monkeypatch):
    def forget():
        monkeypatch.setattr(scenes, "_models", {})
        monkeypatch.setattr(scenes.live_scenes, "_current", None)

    return forget


def test_pruning_keeps_the_last_live_versions_and_the_newest(trained, admin_client):
    run, live, refused = Run.objects.get(), copies(KEPT_LIVE + 1), copies(KEPT_NEWEST + 1, live=False)
    rolled_back_to, dropped = (ModelVersion.objects.get(pk=pk) for pk in live[:2])
    activate_model(rolled_back_to, author=None)
    housekeeping.clean_up()
    assert stored() == [live[0], *live[2:], *refused[1:]]
    assert active_versions()["default"][0] == live[0]
    with pytest.raises(Refusal, match="deleted"):
        activate_model(dropped, author=None)
    assert "See the model" not in admin_client.get(f"/admin/moderation/run/{run.pk}/change/").text


def test_pruning_never_takes_the_last_intact_version(trained):
    [intact], damaged = stored(), copies(KEPT_LIVE + 2)
    ModelVersion.objects.filter(pk__in=damaged).update(data=b"damaged")
    housekeeping.clean_up()
    assert stored() == [intact, *damaged[-KEPT_NEWEST:]]
    assert load_active_model("default").version == intact


def test_with_no_readable_model_nothing_passes_unseen_and_the_night_mends_it(trained, api, list_word, restart):
    list_word("赌博", "block")
    [first] = stored()
    assert api.moderate(CLEAR_HAM)["action"] == "pass"
    copies(1)
    ModelVersion.objects.update(data=b"damaged")
    assert api.moderate(CLEAR_HAM)["versions"]["model"] == first  # from memory

    restart()
    for scene in ("default", "mail"):
        answer = api.moderate(CLEAR_SPAM, scene=scene)
        assert (answer["action"], answer["decided_by"]) == ("review", "damaged_model")
    assert api.moderate("赌博")["action"] == "block"

    Run.objects.all().delete()
    runs.request_nightly_run(Run.Kind.TRAINING, "default")
    runs.perform_queued(Run.objects.get(), nightly._work)
    assert api.moderate(CLEAR_HAM)["action"] == "pass"


def test_a_fresh_process_serves_the_versions_before_the_damaged_ones(
    transactional_db, trained, list_word, command, installation, tmp_path
):
    list_word("香烟"), list_word("赌博")
    [first], [second] = stored(), copies(1)
    connection.cursor().execute("UPDATE classifier_modelversion SET data = 'damaged' WHERE id = %s", [second])
    LexiconVersion.objects.filter(pk=2).update(data=b"damaged")
    command("backup", tmp_path / "backup.zip")
    installation.run("restore", tmp_path / "backup.zip")

    scan = installation.run("scan", "-", stdin="香烟，赌博\n")
    verdict = json.loads(scan.stdout)
    assert (verdict["versions"], [hit["word"] for hit in verdict["hits"]]) == ({"lexicon": 1, "model": first}, ["香烟"])
    assert "Lexicon version 2 cannot be read" in scan.stderr
    assert f"Model version {second} cannot be read" in scan.stderr
