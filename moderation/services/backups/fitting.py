"""SQLite stores anything. These are the smallest changes that make PostgreSQL take a value from it."""

import json
import re
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import CharField, Field, IntegerField, JSONField, TextField

from moderation.engine.text import digest, storable
from moderation.services.backups.schema import stored_as

LONGEST_INDEXED_BYTES = 2400  # an index row holds 2,704, with its other columns
MARK_LENGTH = 9
ESCAPE = re.compile(r"\\(?:u0000|.)")


def fitted(field: Field, values: Sequence[Any]) -> Sequence[Any]:
    """A column's values as PostgreSQL can hold them: as a rule, the very same."""
    kind = stored_as(field)
    if isinstance(kind, JSONField):
        return [text and _fit_json(text) for text in values]
    if isinstance(kind, IntegerField):
        least, most = connection.ops.integer_field_range(kind.get_internal_type())
        return [number and max(least, min(number, most)) for number in values]
    if isinstance(kind, CharField | TextField):
        characters = kind.max_length if isinstance(kind, CharField) else None
        size = LONGEST_INDEXED_BYTES if not characters and _is_indexed(field) else None
        texts = list(filter(None, values))
        surely_fits = size // 4 if size else characters
        if "\0" in "".join(texts) or (surely_fits and max(map(len, texts), default=0) > surely_fits):
            return [text and _fit_text(storable(text), characters, size) for text in values]
    return values


def _fit_text(text: str, characters: int | None, size: int | None) -> str:
    """A text that is cut ends in a hash of the whole, so that equal ones stay equal and others distinct."""
    mark = f"~{digest(text)}"[:MARK_LENGTH]
    if characters and len(text) > characters:
        return (text[: max(characters - MARK_LENGTH, 0)] + mark)[:characters]
    if size and len(text.encode()) > size:
        return text.encode()[: size - MARK_LENGTH].decode(errors="ignore") + mark
    return text


def _fit_json(stored: str) -> str:
    if not re.search(r"\\u(0000|d)", stored, re.IGNORECASE):
        return stored
    plain = json.dumps(json.loads(stored), ensure_ascii=False)
    mended = storable(ESCAPE.sub(lambda escape: "\0" if escape[0] == r"\u0000" else escape[0], plain))
    return stored if mended == plain else mended


def _is_indexed(field: Any) -> bool:
    options = field.model._meta
    groups = [getattr(index, "fields", ()) for index in (*options.indexes, *options.constraints)]
    return field.unique or field.db_index or any(field.name in names for names in (*groups, *options.unique_together))
