"""A wrong setting stops the start with a message that names it."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from menshen import environment

PASSWORD = "hunter2"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MENSHEN_HOME", "/dev/null/menshen"),
        ("MENSHEN_DEBUG", "maybe"),
        ("MENSHEN_HTTPS", "tls"),
        ("MENSHEN_HSTS_SECONDS", "-1"),
        ("MENSHEN_SECRET_KEY", PASSWORD),
        ("MENSHEN_SECRET_KEY", PASSWORD * 10),
        ("MENSHEN_HOSTS", "https://example.com"),
        ("MENSHEN_HOSTS", "example.com:8443"),
        ("MENSHEN_HOSTS", "example.com example.org"),
        ("MENSHEN_HOSTS", "*.example.com"),
        ("MENSHEN_HOSTS", "::1"),
        ("MENSHEN_WEB_WORKERS", "0"),
        ("MENSHEN_WEB_WORKERS", "9" * 5000),
        ("MENSHEN_NIGHTLY_HOUR", "24"),
        ("MENSHEN_TIME_ZONE", "Beijing"),
        ("MENSHEN_WEBHOOK_NETWORKS", "intranet"),
        ("MENSHEN_RELEASE_HOST", "localhost:25"),
        ("MENSHEN_RELEASE_PORT", "smtp"),
        ("DATABASE_URL", f"mysql://me:{PASSWORD}@localhost/menshen"),
        ("DATABASE_URL", f"postgres://me:{PASSWORD}@localhost"),
        ("DATABASE_URL", f"postgres://me:{PASSWORD}@localhost:port/menshen"),
        ("DATABASE_URL", f"postgres://me:{PASSWORD}/menshen"),
        ("DATABASE_URL", f"postgres://me:12/{PASSWORD}@localhost/menshen"),
        ("DATABASE_URL", f"postgres://me:12?{PASSWORD}@localhost/menshen"),
        ("DATABASE_URL", f"postgres://me:{PASSWORD}@[::1/menshen"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://"),
        ("REDIS_URL", f"redis://:{PASSWORD}@localhost/first"),
        ("REDIS_URL", f"redis://:{PASSWORD}@localhost:99999"),
        ("REDIS_URL", f"redis://me:12#{PASSWORD}@localhost"),
        ("REDIS_URL", f"redis://me:12/{PASSWORD}@localhost"),
    ],
    ids=lambda value: value[:50],
)
def test_a_wrong_value_is_refused_by_name_and_no_password_is_shown(load_settings, name, value):
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        load_settings(**{name: value})
    assert PASSWORD not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MENSHEN_HOSTS", "Example.com, .example.org,10.0.0.1,[::1],*"),
        ("MENSHEN_HOSTS", "example.com,example.com:8443"),
        ("MENSHEN_RELEASE_HOST", "::1"),
        ("DATABASE_URL", "postgresql:///menshen?host=/run/postgresql"),
        ("DATABASE_URL", "postgres://one:5432,two:5433/menshen?target_session_attrs=read-write"),
        ("REDIS_URL", "rediss://me:a%2Fb@localhost"),
        ("MENSHEN_KEY", "a client's"),
        ("MENSHEN_SERVICE_HOST", "10.0.0.1"),
        ("MENSHEN_PORT", "tcp://10.0.0.1:8000"),
    ],
)
def test_a_right_value_passes_in_silence(load_settings, capsys, name, value):
    load_settings(**{name: value})
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("MENSHEN_HOST", "MENSHEN_HOSTS"),
        ("MENSHEN_ALLOWED_HOSTS", "MENSHEN_HOSTS"),
        ("MENSHEN_TIMEZONE", "MENSHEN_TIME_ZONE"),
        ("MENSHEN_WORKERS", "MENSHEN_WEB_WORKERS"),
        ("MENSHEN_debug", "MENSHEN_DEBUG"),
        ("MENSHEN_DATABASE_URL", "DATABASE_URL"),
    ],
)
def test_a_misspelt_name_is_refused(load_settings, name, meant):
    with pytest.raises(ImproperlyConfigured, match=rf"{name} is not a setting. Did you mean {meant}\?"):
        load_settings(**{name: "1"})


def test_a_name_like_no_setting_is_only_pointed_out(load_settings, capsys):
    load_settings(MENSHEN_VERSION="1")
    assert "MENSHEN_VERSION is not a setting" in capsys.readouterr().err


def test_an_emptied_key_file_is_named(load_settings, tmp_path):
    (tmp_path / "secret_key").touch()
    with pytest.raises(ImproperlyConfigured, match="secret_key is empty"):
        load_settings()


def test_the_database_url_overrides_the_timeouts(load_settings):
    database = load_settings(DATABASE_URL="postgres://me:a%2Fb@localhost/menshen?connect_timeout=30")["DATABASES"][
        "default"
    ]
    assert database["PASSWORD"] == "a/b"
    assert database["OPTIONS"] == environment.POSTGRES_TIMEOUTS | {"connect_timeout": 30}
