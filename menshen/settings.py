"""Environment variables configure the machine (docs/configuration.md); database rows hold policy."""

import os
import tempfile
from datetime import timedelta
from pathlib import Path

from django.utils.translation import gettext_lazy as _

from menshen import environment

PACKAGE = Path(__file__).resolve().parent
HOME = environment.data_folder()
# Uploads and broker messages hold users' text, so their temporary files stay in the private folder.
tempfile.tempdir = str(HOME / "tmp")
os.environ.setdefault("MPLCONFIGDIR", str(HOME / "cache" / "matplotlib"))

SECRET_KEY = environment.secret_key(HOME)
SECRET_KEY_IS_GENERATED = not environment.text("MENSHEN_SECRET_KEY")
DEBUG = environment.flag("MENSHEN_DEBUG")
ALLOWED_HOSTS = environment.allowed_hosts()
DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = environment.redis_url()
WEB_WORKERS = environment.number("MENSHEN_WEB_WORKERS", 1, least=1, most=64)
NIGHTLY_HOUR = environment.number("MENSHEN_NIGHTLY_HOUR", 3, least=0, most=23)
WEBHOOK_NETWORKS = environment.networks("MENSHEN_WEBHOOK_NETWORKS")
METRICS_TOKEN = environment.secret("MENSHEN_METRICS_TOKEN")
MAIL_RELEASE_HOST = environment.host("MENSHEN_RELEASE_HOST", "127.0.0.1")
MAIL_RELEASE_PORT = environment.number("MENSHEN_RELEASE_PORT", 10026, least=1, most=65535)

INSTALLED_APPS = [
    "moderation",
    "classifier",
    "lexicon",
    "unfold",
    "django.contrib.admin.apps.SimpleAdminConfig",  # the URLs load the admin, so commands and workers never do
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "axes",
    "rest_framework",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "moderation.api.shortcut.api_shortcut",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "menshen.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
# The preview of an upload carries its words, compressed, to the confirmation.
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20
STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en"  # of commands and the API; pages follow the browser
LANGUAGES = [("zh-hans", "简体中文"), ("en", "English")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = environment.time_zone()

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# A proxy that adds TLS hands on plain HTTP, so Django would take its own forms for another site's.
CSRF_TRUSTED_ORIGINS = [f"https://{'*' * host.startswith('.')}{host}" for host in ALLOWED_HOSTS if host != "*"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = environment.flag("MENSHEN_HTTPS")

AUTHENTICATION_BACKENDS = ["menshen.lockout.LockoutBackend", "django.contrib.auth.backends.ModelBackend"]
# By account, not by address: behind a proxy everyone has the same one, and a guesser can have many.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]  # asks for the address
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "locked_out.html"
AXES_ENABLE_ADMIN = False
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

REST_FRAMEWORK = {
    # `moderation.api.base.KeyView` checks keys, and `moderation.api.codec` reads and writes bodies.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "moderation.api.errors.error_response",
    "DEFAULT_SCHEMA_CLASS": "moderation.api.schema.StructSchema",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Menshen",
    "DESCRIPTION": "Send text; get `pass`, `review` or `block`, with the reasons.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SECURITY": [{"key": []}],
    "APPEND_COMPONENTS": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    "POSTPROCESSING_HOOKS": [],
}

UNFOLD = {
    "SITE_TITLE": _("Menshen"),
    "SITE_HEADER": _("Menshen"),
    "SITE_SYMBOL": "shield",
    "SITE_URL": None,
    "SHOW_LANGUAGES": True,
    "STYLES": [f"{STATIC_URL}menshen/site.css"],
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}menshen/icon.svg"}],
    "COLORS": {
        "primary": {
            "50": "#eff6ff",
            "100": "#dbeafe",
            "200": "#bfdbfe",
            "300": "#93c5fd",
            "400": "#7ab5fc",
            "500": "#60a5fa",
            "600": "#2563eb",
            "700": "#1d4ed8",
            "800": "#1e40af",
            "900": "#1e3a8a",
            "950": "#172554",
        }
    },
    "SIDEBAR": {"navigation": "menshen.navigation.sidebar"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "menshen.support.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

environment.check_names()
