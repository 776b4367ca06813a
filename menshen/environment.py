"""Reads the machine's configuration. A bad value stops the start with a message that names it."""

import os
import re
import secrets
import sys
import tempfile
from contextlib import suppress
from difflib import get_close_matches
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import environ
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from platformdirs import user_data_dir

TRUTH = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}
PREFIX = "MENSHEN_"
# Those of API clients, of the tests, and those that Kubernetes sets for a service named `menshen`.
FOREIGN_NAMES = re.compile(r"MENSHEN_(KEY|URL|TEST_.*|(.*_)?(SERVICE_HOST|SERVICE_PORT.*|PORT_\d+_.*))")
SHORTEST_SECRET = 32
KEPT_LOG_BYTES = 16 * 2**20
# Without these, a database host that vanishes holds each request for as long as TCP retries: a quarter of an hour.
POSTGRES_TIMEOUTS = {
    "connect_timeout": 3,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "keepalives_count": 3,
    "tcp_user_timeout": 5000,
}
_known_names: set[str] = set()


def text(name: str, default: str = "") -> str:
    _known_names.add(name)
    return os.environ.get(name, "").strip() or default


def names(name: str, default: str = "") -> list[str]:
    return [part.strip() for part in text(name, default).split(",") if part.strip()]


def flag(name: str, default: bool = False) -> bool:
    value = text(name, str(default))
    if value.lower() not in TRUTH:
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return TRUTH[value.lower()]


def number(name: str, default: int, *, least: int, most: int) -> int:
    value = text(name, str(default))
    if not (value.isdecimal() and len(value) < 20 and least <= int(value) <= most):
        raise ImproperlyConfigured(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def networks(name: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(network, strict=False) for network in names(name))
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list networks like 10.0.0.0/8: {error}.") from None


def secret(name: str) -> str:
    value = text(name)
    if value and (len(value) < SHORTEST_SECRET or len(set(value)) < 8):
        raise ImproperlyConfigured(
            f"{name} is too easy to guess: it needs {SHORTEST_SECRET} random characters or more."
            " `openssl rand -hex 32` makes one."
        )
    return value


def host(name: str, default: str) -> str:
    value = text(name, default)
    if not re.fullmatch(r"[\w.-]+|[0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F.:]*", value):
        raise ImproperlyConfigured(f"{name} must be a host name or an address, with no port, not {value!r}.")
    return value


def allowed_hosts() -> list[str]:
    hosts = names("MENSHEN_HOSTS") or ["127.0.0.1", "localhost", "[::1]"]
    for entry in hosts:
        domain, port = split_domain_port(entry)
        # A name with a port matches no request. Beside the bare name, it names an origin that may send forms.
        if entry != "*" and (not domain or (port and domain not in hosts)):
            raise ImproperlyConfigured(
                "MENSHEN_HOSTS must list names like example.com, .example.com or [::1], with commas between"
                f" and no scheme or port, not {entry!r}."
            )
    return hosts


def time_zone() -> str:
    name = text("MENSHEN_TIME_ZONE", "Asia/Shanghai")
    try:
        ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise ImproperlyConfigured(f"MENSHEN_TIME_ZONE must be a name like Europe/London, not {name!r}.") from None
    return name


def data_folder() -> Path:
    home = Path(text("MENSHEN_HOME") or user_data_dir("menshen")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(home.iterdir()):
            home.chmod(0o700)
        for name in ("broker", "cache", "tmp"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"MENSHEN_HOME ({home}) cannot be used as a folder: {error.strerror}.") from None
    if not os.access(home, os.W_OK):
        raise ImproperlyConfigured(f"MENSHEN_HOME ({home}) is read-only for this account.")
    return home


def secret_key(home: Path) -> str:
    if given := secret("MENSHEN_SECRET_KEY"):
        return given
    path = home / "secret_key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    if not (os.access(path, os.R_OK) and (stored := path.read_text().strip())):
        raise ImproperlyConfigured(f"{path} is empty or unreadable. Delete it, or set MENSHEN_SECRET_KEY.")
    return stored


def database(home: Path) -> dict[str, Any]:
    if url := text("DATABASE_URL"):
        return _postgres(url)
    path = home / "menshen.sqlite3"
    if not path.exists():
        # SQLite would make it readable by all, which matters in a folder that already existed.
        path.touch(mode=0o600)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
            # The log grows for as long as a backup or a training reads, and would keep that size for good.
            f" PRAGMA journal_size_limit={KEPT_LOG_BYTES}",
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        },
        "TEST": {"NAME": str(home / "test.sqlite3")},
    }


def _postgres(url: str) -> dict[str, Any]:
    with suppress(ValueError):
        if _is_url(url, "postgres", "postgresql"):
            given = environ.Env.db_url_config(url, engine="menshen.support.postgres")
            options = POSTGRES_TIMEOUTS | given.get("OPTIONS", {})
            if 0 < len(given["NAME"]) < 64 or "service" in options:
                # A pooler may give each fetch from a server-side cursor to another connection.
                defaults = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "DISABLE_SERVER_SIDE_CURSORS": True}
                return {**defaults, **given, "OPTIONS": options}
    raise _malformed("DATABASE_URL", "postgres://user:password@host:5432/name")


def redis_url() -> str:
    if not (url := text("REDIS_URL")):
        return ""
    with suppress(ValueError):
        parts = urlsplit(url)
        if (
            _is_url(url, "redis", "rediss")
            and parts.hostname
            and parts.port != 0
            and re.fullmatch(r"/?\d*", parts.path)
        ):
            return url
    raise _malformed("REDIS_URL", "redis://:password@host:6379/0")


def _is_url(url: str, *schemes: str) -> bool:
    # An @ after the host means that a password was cut in two, and later errors would show its halves.
    parts = urlsplit(url, allow_fragments=False)
    return url.startswith(tuple(f"{scheme}://" for scheme in schemes)) and "@" not in parts.path + parts.query


def _malformed(name: str, example: str) -> ImproperlyConfigured:
    """It never repeats the URL, which may hold a password."""
    return ImproperlyConfigured(f"{name} must look like {example}, with any / ? # @ in the password percent-encoded.")


def check_names() -> None:
    """Refuse a variable that resembles a setting, and point out other unknown ones. Call it when all are read."""
    known = {name.removeprefix(PREFIX): name for name in _known_names}
    for name, value in sorted(os.environ.items()):
        if not name.startswith(PREFIX) or name in _known_names:
            continue
        if FOREIGN_NAMES.fullmatch(name) or value.startswith("tcp://"):  # Kubernetes again
            continue
        short = name.removeprefix(PREFIX).upper()
        alike = get_close_matches(short, known, cutoff=0.7) or [key for key in sorted(known) if key in short]
        if alike:
            raise ImproperlyConfigured(f"{name} is not a setting. Did you mean {known[alike[0]]}?")
        print(f"menshen: {name} is not a setting, and has no effect.", file=sys.stderr)
