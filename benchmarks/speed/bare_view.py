"""The yardstick for the API: a DRF view that does one insert, with no middleware and no key, on the same database."""

import os

import django
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.urls import path

os.environ["DJANGO_SETTINGS_MODULE"] = "menshen.settings"
settings.MIDDLEWARE, settings.ROOT_URLCONF = [], __name__
django.setup()

from rest_framework.request import Request  # noqa: E402  (DRF reads the settings when it is imported)
from rest_framework.response import Response  # noqa: E402
from rest_framework.views import APIView  # noqa: E402


class Note(models.Model):
    text = models.TextField()

    class Meta:
        app_label = "benchmarks"

    def __str__(self) -> str:
        return self.text


class BareView(APIView):
    def post(self, request: Request) -> Response:
        note = Note(text=request.data["text"])  # type: ignore[call-overload]
        note.save()
        return Response({"id": note.pk})


class BareBatchView(APIView):
    def post(self, request: Request) -> Response:
        notes = [Note(text=item["text"]) for item in request.data["items"]]  # type: ignore[call-overload]
        return Response({"results": [{"id": note.pk} for note in Note._default_manager.bulk_create(notes)]})


urlpatterns = [path("api/v1/moderate", BareView.as_view()), path("api/v1/moderate/batch", BareBatchView.as_view())]
if Note._meta.db_table not in connection.introspection.table_names():
    with connection.schema_editor() as editor:
        editor.create_model(Note)
application = get_wsgi_application()
