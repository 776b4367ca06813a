from django.apps import AppConfig
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from lexicon.engine.cache import use_cache_folder


class LexiconConfig(AppConfig):
    name = "lexicon"
    verbose_name = _("Lexicon")

    def ready(self) -> None:
        use_cache_folder(settings.HOME / "cache")
