"""Messages that arrived earlier. The services stamp the present, so their rows are dated back afterwards."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from moderation.models import Message, QueueItem
from moderation.models.messages import new_ids
from moderation.services.verdicts import Arrival, store_messages


@transaction.atomic
def store_at(moment: datetime, arrivals: Sequence[Arrival], client_id: int) -> None:
    """Store judged arrivals, with new ids, as if they had come at `moment`."""
    ids = new_ids(len(arrivals), moment)
    for arrival, message_id in zip(arrivals, ids, strict=True):
        arrival.id = message_id
    store_messages(arrivals, client_id)
    Message.objects.filter(pk__gte=ids[0], pk__lte=ids[-1]).update(created_at=moment)
    turn = F("turn") - (timezone.now() - moment).total_seconds()
    QueueItem.objects.filter(pk__gte=ids[0], pk__lte=ids[-1]).update(queued_at=moment, turn=turn)
