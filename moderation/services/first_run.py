"""What a new installation needs before anyone can use it."""

import secrets
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from lexicon.models import LexiconVersion
from lexicon.services.imports import load_starter_lexicon
from moderation.models import ApiKey, Client
from moderation.services.keys import create_key

ADMIN_NAME = "admin"
EXAMPLE_CLIENT = "example"


def fill_empty_lexicon() -> None:
    """A lexicon that someone emptied has versions, and stays empty."""
    if not LexiconVersion.objects.exists():
        load_starter_lexicon()


def create_admin() -> str | None:
    """Make the first admin and return the password, unless there is an admin already."""
    if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username=ADMIN_NAME).exists():
        return None
    password = secrets.token_hex(10)
    User.objects.create_superuser(ADMIN_NAME, password=password)
    return password


def example_key_file() -> Path:
    return settings.HOME / "example_key"


def create_example_key() -> str | None:
    """Make the key for the `curl` example, once: one that was revoked does not come back."""
    path = example_key_file()
    # After a restore the key is there, but not its file.
    if Client.objects.filter(name=EXAMPLE_CLIENT).exists() or (path.exists() and ApiKey.objects.exists()):
        return None
    _, secret = create_key(EXAMPLE_CLIENT)
    path.touch(mode=0o600)
    path.write_text(secret)
    return secret
