"""What load balancers and Prometheus ask. They have no API key, and may know no host name."""

from collections.abc import Callable
from types import SimpleNamespace

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from menshen.support.errors import Refusal
from moderation.api.codec import Json
from moderation.models import Scene
from moderation.services import serving
from moderation.services.metrics import collect


def healthz(request: HttpRequest) -> HttpResponse:
    """The process answers, and can read the database."""
    Scene.objects.exists()
    return Json({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    """It also holds a lexicon and its models, and the database took its last write."""
    if not serving.report("web"):
        raise Refusal("The database takes no writes.", code="unavailable")
    return healthz(request)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Refusal("Metrics are off until MENSHEN_METRICS_TOKEN is set.", code="not_found")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.METRICS_TOKEN):
        raise Refusal("Send MENSHEN_METRICS_TOKEN in the header Authorization: Bearer TOKEN.", code="unauthorized")
    return HttpResponse(generate_latest(SimpleNamespace(collect=collect)), CONTENT_TYPE_PLAIN_0_0_4)


PROBES: dict[str, Callable[[HttpRequest], HttpResponse]] = {"/healthz": healthz, "/readyz": readyz, "/metrics": metrics}
