"""The page around the items. Loading it claims nothing."""

from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from lexicon.services.entries import category_names
from menshen.support.pages import needs, render_page
from moderation.models import QueueItem, Scene

PERMISSION = "moderation.add_decision"
DIGITS = "1234567890"
LONG_QUEUE = 50  # from here on a page claims one item ahead, which in a short queue would leave others idle


@needs(PERMISSION)
def queue(request: HttpRequest) -> HttpResponse:
    categories = category_names()
    scenes = {scene.slug: str(scene) for scene in Scene.objects.all()}
    return render_page(
        request,
        "queue/page.html",
        _("Review queue"),
        seat=uuid4(),
        spare_seat=uuid4(),
        long_queue=LONG_QUEUE,
        scenes=_options("scene", scenes),
        categories=_options("category", categories),
        category_keys=[(code, name, DIGITS[at : at + 1]) for at, (code, name) in enumerate(categories.items())],
    )


def _options(column: str, names: dict[str, str]) -> list[tuple[str, str]]:
    """The known values, and any other that waits, such as a category that only a model's samples name."""
    waiting = QueueItem.objects.exclude(**{column: ""}).values_list(column, flat=True).distinct()
    return list(({code: code for code in waiting} | names).items())
