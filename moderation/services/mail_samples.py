"""Learning and forgetting a mail at a mail user's word."""

from menshen.support.errors import Refusal
from moderation.engine.mail import MailTooComplex, read_mail
from moderation.engine.text import digest, storable
from moderation.models import Sample
from moderation.services.samples import add_sample, delete_samples
from moderation.services.scenes import get_scene


def learn_mail(raw: bytes, label: str, scene: str) -> None:
    add_sample(_text(raw), label, "", get_scene(scene), client_id=None)


def forget_mail(raw: bytes, scene: str) -> bool:
    """Whether there was a sample to forget. Those that reviewers or API clients made stay."""
    own = Sample.objects.filter(scene=scene, digest=digest(_text(raw)), message=None, client=None)
    if found := own.exists():
        delete_samples(own, among=own)
    return found


def _text(raw: bytes) -> str:
    try:
        return storable(read_mail(raw).text)
    except MailTooComplex as error:
        raise Refusal(str(error), code="too_large") from None
