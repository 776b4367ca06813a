"""API keys. They are long and random, so a plain hash keeps them safe and checking them cheap."""

import hashlib
import math
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from menshen.support.errors import Refusal
from menshen.support.live import Live
from moderation.engine.text import storable
from moderation.models import ApiKey, Client, Scope
from moderation.models.clients import MAX_REQUESTS_PER_MINUTE
from moderation.services.scenes import get_scene

WINDOW_SECONDS = 60


class Grant(NamedTuple):
    """What a key may do."""

    key_id: int
    client_id: int
    scopes: list[str]
    scenes: list[str]
    requests_per_minute: int | None


@transaction.atomic
def create_key(
    client_name: str,
    *,
    scopes: Sequence[str] = (Scope.MODERATE,),
    scenes: Sequence[str] = (),
    requests_per_minute: int | None = None,
) -> tuple[ApiKey, str]:
    """A new key for the client of this name, which is made if need be, and the secret, which is not kept."""
    name = storable(client_name).strip()
    if not 0 < len(name) <= 100:
        raise Refusal("A client's name must have 1 to 100 characters.", field="name")
    if requests_per_minute is not None and not 0 < requests_per_minute <= MAX_REQUESTS_PER_MINUTE:
        raise Refusal("A rate limit must be a positive number of requests a minute.", field="requests_per_minute")
    secret = f"msk_{secrets.token_hex(24)}"
    key = ApiKey.objects.create(
        client=Client.objects.get_or_create(name=name)[0],
        prefix=secret[:10],
        digest=_digest(secret),
        scopes=list(scopes),
        scenes=[get_scene(slug).slug for slug in scenes],
        requests_per_minute=requests_per_minute,
    )
    return key, secret


def revoke_keys(key_ids: Sequence[int]) -> int:
    return ApiKey.objects.filter(pk__in=key_ids, revoked_at=None).update(revoked_at=timezone.now())


def find_grant(secret: str) -> Grant | None:
    digest = _digest(secret)
    # A key that was made a moment ago must work at once.
    return live_grants.get().get(digest) or _read_grants(digest=digest).get(digest)


def seconds_until_allowed(grant: Grant) -> int:
    """Count a request against the key's limit: 0 if it fits. The count is a row, so all processes share it."""
    if grant.requests_per_minute is None:
        return 0
    now = time.time()
    key = ApiKey.objects.filter(pk=grant.key_id)
    start, used = key.values_list("window_start", "window_requests").first() or (now, 0)
    if start <= now - WINDOW_SECONDS:
        key.filter(window_start=start).update(window_start=now, window_requests=0)
        start, used = now, 0
    below_limit = key.filter(window_requests__lt=grant.requests_per_minute)
    if used < grant.requests_per_minute and below_limit.update(window_requests=F("window_requests") + 1):
        return 0
    return max(math.ceil(start + WINDOW_SECONDS - now), 1)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _read_grants(**conditions: str) -> dict[str, Grant]:
    keys = ApiKey.objects.filter(revoked_at=None, **conditions)
    rows = keys.values_list("digest", "pk", "client_id", "scopes", "scenes", "requests_per_minute")
    return {row[0]: Grant(*row[1:]) for row in rows}


live_grants: Live[dict[str, Grant], dict[str, Grant]] = Live("API keys", _read_grants, lambda grants: grants)
