"""Posting events to a webhook, signed as the Standard Webhooks specification says."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import IPv4Network, IPv6Network
from typing import NamedTuple

import httpx
from ssrfguard import Policy, SSRFGuardError
from ssrfguard.httpx import AsyncClient
from standardwebhooks import Webhook

TIMEOUT_SECONDS = 15
LONGEST_RETRY_AFTER = 24 * 3600
Networks = tuple[IPv4Network | IPv6Network, ...]
_tls_context = cache(httpx.create_ssl_context)


class Reply(NamedTuple):
    status: int | None  # none if no answer came
    outcome: str
    retry_after: float = 0

    @property
    def delivered(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


@cache
def _policy(allowed: Networks) -> Policy:
    return Policy(allowed_networks=allowed, allowed_ports=frozenset(range(1, 2**16)))


def check_url(url: str, allowed: Networks) -> None:
    """Raise ValueError for a URL that can never be sent to. Names are checked when they are resolved, at each send."""
    try:
        _policy(allowed).check_url(url)
    except SSRFGuardError as error:
        raise ValueError(str(error)) from None


def send_events(url: str, secret: str, events: Sequence[tuple[str, bytes]], allowed: Networks) -> list[Reply]:
    """Post each (id, body) at once. Private addresses outside `allowed` are refused; redirects are not followed."""

    async def send_all() -> list[Reply]:
        # A proxy would resolve the name itself, out of the guard's sight.
        options = {"trust_env": False, "verify": _tls_context(), "timeout": None}
        async with AsyncClient(policy=_policy(allowed), **options) as client:  # type: ignore[arg-type]
            return await asyncio.gather(*(_send(client, url, Webhook(secret), *event) for event in events))

    return asyncio.run(send_all())


async def _send(client: httpx.AsyncClient, url: str, signer: Webhook, event_id: str, body: bytes) -> Reply:
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": "Menshen",
        "webhook-id": event_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(event_id, now, body.decode()),
    }
    try:
        # One deadline for all of it, and the body is never read, so no receiver can hold a sender.
        async with asyncio.timeout(TIMEOUT_SECONDS), client.stream("POST", url, content=body, headers=headers) as reply:
            return Reply(reply.status_code, f"HTTP {reply.status_code}", _seconds(reply.headers.get("retry-after", "")))
    except TimeoutError:
        return Reply(None, f"No answer in {TIMEOUT_SECONDS} s")
    except (httpx.HTTPError, httpx.InvalidURL, SSRFGuardError, OSError) as error:
        return Reply(None, f"{type(error).__name__}: {error}"[:500])


def _seconds(retry_after: str) -> float:
    seconds = 0.0
    with suppress(ValueError, TypeError, OverflowError):
        if retry_after.isdecimal():
            seconds = float(retry_after)
        else:
            seconds = (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return min(max(seconds, 0), LONGEST_RETRY_AFTER)
