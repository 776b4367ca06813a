"""Lists go by id, with a cursor, so that a client neither skips nor repeats an item while the list changes."""

from typing import Annotated

import msgspec
from django.db.models import Model, QuerySet

from menshen.support.errors import Refusal

LARGEST_ID = 2**63 - 1


class Cursor(msgspec.Struct, forbid_unknown_fields=True):
    after: Annotated[int, msgspec.Meta(ge=0, le=LARGEST_ID, description="The `next` of the previous page.")] = 0
    limit: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 100


def read_page[Row: Model](rows: QuerySet[Row], cursor: Cursor) -> tuple[list[Row], int, bool]:
    """The rows, the cursor to ask with next, and whether more are there already."""
    found = list(rows.filter(pk__gt=cursor.after).order_by("pk")[: cursor.limit + 1])
    page = found[: cursor.limit]
    return page, page[-1].pk if page else cursor.after, len(found) > len(page)


def read_one[Row: Model](rows: QuerySet[Row], pk: int) -> Row:
    if (found := rows.filter(pk=pk).first()) is None:
        raise Refusal(f"There is no such {rows.model._meta.model_name}.", code="not_found")
    return found
