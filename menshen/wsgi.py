import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "menshen.settings")
application = get_wsgi_application()

from moderation.services import serving  # noqa: E402  (models need the set-up above)

serving.start()
