"""Samples. A client sees its own alone: imported ones may be private too."""

from datetime import datetime
from typing import Annotated, Literal, cast

import msgspec
from django.db.models import QuerySet
from rest_framework.request import Request

from moderation.api.base import KeyView
from moderation.api.codec import Json, read_json, read_query
from moderation.api.feedback import CategoryCode, Feedback, known_category
from moderation.api.paging import Cursor, read_one, read_page
from moderation.api.schema import operation
from moderation.engine.limits import MAX_TEXT_LENGTH
from moderation.engine.text import storable
from moderation.models import DEFAULT_SCENE, Sample, Scope
from moderation.services.messages import Name
from moderation.services.samples import add_sample, delete_samples, relabel_sample
from moderation.services.scenes import get_scene

LabelName = Literal["spam", "ham"]


class NewSample(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_TEXT_LENGTH)]
    label: LabelName
    category: CategoryCode = ""
    scene: Name = DEFAULT_SCENE


class SampleItem(msgspec.Struct):
    id: int
    text: str
    label: LabelName
    category: str
    scene: str
    message_id: str | None
    created_at: datetime


class SamplePage(msgspec.Struct):
    results: list[SampleItem]
    next: int
    more: bool


class SampleQuery(Cursor):
    scene: Name = ""
    label: Literal["spam", "ham", ""] = ""


class OwnSamplesView(KeyView):
    scope = Scope.TRUSTED

    def samples(self) -> QuerySet[Sample]:
        return self.in_scenes(Sample.objects.filter(client=self.grant.client_id).select_related("message"))


class SamplesView(OwnSamplesView):
    @operation(query=SampleQuery, returns=SamplePage)
    def get(self, request: Request) -> Json:
        """List samples."""
        query = read_query(request, SampleQuery)
        filters = {name: storable(value) for name in ("scene", "label") if (value := getattr(query, name))}
        samples, cursor, more = read_page(self.samples().filter(**filters), query)
        return Json(SamplePage([_item(sample) for sample in samples], cursor, more))

    @operation(body=NewSample, returns=SampleItem, status=201)
    def post(self, request: Request) -> Json:
        """Add a sample. Sending the same text again corrects its label."""
        new = read_json(request, NewSample)
        self.check_scene(new.scene)
        scene = get_scene(new.scene)
        sample = add_sample(
            storable(new.text), new.label, known_category(new.category), scene, client_id=self.grant.client_id
        )
        return Json(_item(sample), status=201)


class SampleView(OwnSamplesView):
    @operation(returns=SampleItem)
    def get(self, request: Request, sample_id: int) -> Json:
        """Read a sample."""
        return Json(_item(read_one(self.samples(), sample_id)))

    @operation(body=Feedback, returns=SampleItem)
    def patch(self, request: Request, sample_id: int) -> Json:
        """Correct a sample. Where a decision made it, this is a new decision."""
        correction, sample = read_json(request, Feedback), read_one(self.samples(), sample_id)
        relabel_sample(sample, correction.label, known_category(correction.category), author=None, among=self.samples())
        return Json(_item(read_one(self.samples(), sample_id)))

    @operation(returns=None, status=204)
    def delete(self, request: Request, sample_id: int) -> Json:
        """Delete a sample. The next training unlearns it."""
        delete_samples(Sample.objects.filter(pk=read_one(self.samples(), sample_id).pk), among=self.samples())
        return Json(status=204)


def _item(sample: Sample) -> SampleItem:
    text, message_id = (sample.message.text, sample.message.id.hex) if sample.message else (sample.text, None)
    label = cast(LabelName, sample.label)
    return SampleItem(sample.pk, text, label, sample.category, sample.scene_id, message_id, sample.created_at)
