import gc
import os
import threading
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connection

from menshen.support.logs import log_thread_error
from menshen.support.memory import keep_little_free_memory

threading.excepthook = log_thread_error  # the web server's processes do not pass through `cli.main`
keep_little_free_memory()
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "menshen.settings")
_django = get_wsgi_application()

from moderation.api.shortcut import API_PREFIXES  # noqa: E402  (models need the set-up above)
from moderation.services import serving  # noqa: E402

serving.start("web")
connection.close()  # requests run on other threads
import_module("moderation.api.urls")  # now, or the first request would wait for it
gc.freeze()  # or each full collection would walk all that was imported, while requests wait


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if environ["PATH_INFO"].startswith(API_PREFIXES):
        # The API reads no parameter of the content type, and Django fails on odd ones before any view can answer.
        environ["CONTENT_TYPE"] = environ.get("CONTENT_TYPE", "").partition(";")[0]
    return _django(environ, start_response)
