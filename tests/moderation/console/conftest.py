import pytest

from moderation.models import Scene
from tests.moderation.console.site import furnish


@pytest.fixture
def no_audits(db):
    Scene.objects.update(audit_percent=0)


@pytest.fixture
def furnished(trained, list_word):
    furnish(list_word)
