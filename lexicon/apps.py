import os

from django.apps import AppConfig
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from lexicon.engine.cache import use_cache_folder


class LexiconConfig(AppConfig):
    name = "lexicon"
    verbose_name = _("Lexicon")

    def ready(self) -> None:
        use_cache_folder(settings.HOME / "cache")
        # Numba keeps compiled code in the package, where every data folder finds it, if it can write there.
        if not os.access(self.path, os.W_OK):
            os.environ.setdefault("NUMBA_CACHE_DIR", str(settings.HOME / "cache" / "numba"))
