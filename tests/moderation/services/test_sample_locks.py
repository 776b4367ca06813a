import pytest
from django.db import transaction

from benchmarks.servers import wait_for
from moderation.models import Message, Sample, Scene
from moderation.services.decisions import decide, lock_decisions
from moderation.services.erasure import erase_messages
from moderation.services.samples import add_sample, delete_samples, note_erasure, relabel_sample
from tests.moderation.console.site import arrive
from tests.threads import DatabaseThreads, someone_waits_for_a_lock

pytestmark = pytest.mark.only_on("postgres")


@pytest.fixture
def decided(transactional_db):
    decide(arrive(["你好"])[0].pk, "pass", reviewer=None)
    return Sample.objects.get()


def test_a_relabelling_and_a_clients_correction_do_not_deadlock(decided):
    scene = Scene.objects.get(slug="default")
    add_sample("你好", "ham", "", scene, client_id=None)
    with DatabaseThreads(1) as pool, transaction.atomic():
        lock_decisions()
        relabelled = pool.submit(lambda: relabel_sample(decided, "spam", "", author=None))
        wait_for(someone_waits_for_a_lock)
        add_sample("你好", "ham", "", scene, client_id=None)
    relabelled.result()
    assert list(Sample.objects.values_list("label", flat=True)) == ["spam", "spam"]


def test_a_deletion_and_an_erasure_do_not_deadlock(decided):
    with DatabaseThreads(1) as pool, transaction.atomic():
        lock_decisions(), note_erasure(["default"])  # an erasure has come this far
        deleted = pool.submit(lambda: delete_samples(Sample.objects.all()))
        wait_for(someone_waits_for_a_lock)
        erase_messages(Message.objects.all())
    deleted.result()
    assert not Sample.objects.exists()
