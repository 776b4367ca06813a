from uuid import UUID, uuid4

import pytest
from django.contrib.auth.models import Permission, User

from moderation.services import claims, queue, steps

ADVERT = "本店长期低价出售各种名牌香烟，货真价实，全国包邮，货到付款"
UNLIKE = ["爷爷今年终于把香烟戒掉了，全家都很高兴", "楼下便利店的香烟柜台今天在装修", "这部电影里香烟的镜头实在太多"]


def make_reviewer(name):
    reviewer = User.objects.create_user(name, password="a long password", is_staff=True)
    reviewer.user_permissions.add(Permission.objects.get(codename="add_decision"))
    return reviewer


class Desk:
    """A reviewer at one seat."""

    def __init__(self, name):
        self.reviewer, self.seat = make_reviewer(name), uuid4()

    def take(self, **wish):
        """The ids on the screen, the first member's first."""
        claim = claims.claim_next(self.seat, claims.Wish(**wish))
        return [item.pk for item in (claim.item, *claim.members)] if claim else []

    def decide(self, action, ids=None, category=""):
        first, *members = ids or self.take()
        return steps.decide_step(self.seat, first, members, action, category=category, reviewer=self.reviewer)

    def undo(self):
        return steps.undo_step(steps.last_step(self.reviewer), reviewer=self.reviewer)


@pytest.fixture
def desk(db):
    return Desk("first")


@pytest.fixture
def other_desk(db):
    return Desk("second")


@pytest.fixture
def send(api, list_word):
    """Sends texts, of which those with 香烟 wait, and groups them."""
    list_word("香烟", category="tobacco")

    def send(*texts, **fields):
        answer = api.send("/api/v1/moderate/batch", {"items": [{"text": text, **fields} for text in texts]})
        queue.tend()
        return [UUID(result["id"]) for result in answer.json()["results"]]

    return send
