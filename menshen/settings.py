"""Environment variables configure the machine (docs/configuration.md); database rows hold policy."""

import os
import tempfile
from datetime import timedelta
from pathlib import Path

from django.utils.csp import CSP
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
    "menshen.middleware.RedirectOnlyKnownHttp",
    "django.middleware.security.SecurityMiddleware",
    "moderation.api.shortcut.api_shortcut",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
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

# A proxy that adds TLS may not say so, and Django would then take its own forms for another site's.
CSRF_TRUSTED_ORIGINS = [f"https://{'*' * host.startswith('.')}{host}" for host in ALLOWED_HOSTS if host != "*"]
HTTPS = environment.flag("MENSHEN_HTTPS")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
# Probes and API clients follow no redirect, or lose their body to it.
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$", r"^(api/)?v1/"]
SECURE_HSTS_SECONDS = environment.number("MENSHEN_HSTS_SECONDS", 86_400, least=0, most=2 * 365 * 86_400)
# These ask for HSTS on subdomains and in browsers' preload lists, which binds other sites and is hard to undo.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF, CSP.UNSAFE_EVAL],  # the theme's Alpine compiles its attributes
    "style-src": [CSP.SELF],
    "style-src-attr": [CSP.UNSAFE_INLINE],  # Alpine, and the heights of bars
    "img-src": [CSP.SELF, "data:"],  # Swagger UI's icons
    "font-src": [CSP.SELF],
    "connect-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-src": [CSP.SELF],  # the theme's dialogs, as for a new category
    "frame-ancestors": [CSP.SELF],
}

AUTHENTICATION_BACKENDS = ["menshen.lockout.LockoutBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "menshen.lockout.browser_address"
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
    "SCRIPTS": [f"{STATIC_URL}menshen/site.js"],
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}menshen/icon.svg"}],
    "COLORS": lambda request: {},  # they are in site.css: the theme would write them in a <style>, which is refused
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
