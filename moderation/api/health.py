from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, JsonResponse

from moderation.models import Scene


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Scene.objects.exists()
    except (DatabaseError, InterfaceError):
        connection.close()
        return JsonResponse({"status": "the database cannot be used"}, status=503)
    return JsonResponse({"status": "ok"})
