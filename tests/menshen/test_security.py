"""HTTPS behind a proxy, the Content-Security-Policy, and the pages that say what went wrong."""

from unittest.mock import Mock

import pytest
from django.db import InternalError, OperationalError, connection
from django.test import Client

from menshen.support.errors import Refusal
from moderation.services import serving
from moderation.views import uploads
from tests.moderation.console.site import PASSWORD, colleague

LOGIN = "/admin/login/"


@pytest.mark.only_on("sqlite")
def test_the_deployment_check_is_clean_with_https(install):
    with install(MENSHEN_HTTPS="true") as site:
        assert "no issues (2 silenced)" in site.run("check", "--deploy", "--fail-level=WARNING").stdout


def test_a_page_that_the_proxy_marks_as_plain_is_redirected(https):
    plain, secure = (Client().get(LOGIN, headers={"X-Forwarded-Proto": scheme}) for scheme in ("http", "https"))
    assert (plain.status_code, plain.url) == (301, f"https://testserver{LOGIN}")
    assert (secure.status_code, secure["Strict-Transport-Security"]) == (200, "max-age=86400")
    assert secure.cookies["csrftoken"]["secure"]


@pytest.mark.parametrize("headers", [{}, {"X-Forwarded-Proto": "http"}])
def test_probes_and_the_api_are_never_redirected(https, headers, monkeypatch):
    monkeypatch.setattr(serving, "report", lambda role: True)
    paths = ["/healthz", "/readyz", "/metrics", "/api/v1/moderate", "/v1/moderations"]
    statuses = [Client().post(path, headers={"Host": "10.0.0.7", **headers}).status_code for path in paths]
    assert statuses == [200, 200, 404, 401, 401]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://localhost:8443", "Host": "localhost:8443", "X-Forwarded-Proto": "https"}, 302),
        ({"Origin": "https://localhost", "Host": "localhost"}, 302),  # a proxy that marks nothing
        ({"Origin": "http://localhost:8000", "Host": "localhost:8000"}, 302),  # no proxy
        ({"Origin": "https://example.com", "Host": "localhost", "X-Forwarded-Proto": "https"}, 403),
    ],
)
def test_sign_in_works_with_every_kind_of_proxy(https, headers, status):
    colleague("reviewer")
    browser = Client(enforce_csrf_checks=True, headers=headers)
    token = browser.get(LOGIN).cookies["csrftoken"].value
    answer = browser.post(LOGIN, {"username": "reviewer", "password": PASSWORD, "csrfmiddlewaretoken": token})
    assert answer.status_code == status
    assert ("The form was not accepted" in answer.text) == (status == 403)


def test_without_https_the_proxys_mark_is_not_believed(db):
    answer = Client().get(LOGIN, headers={"X-Forwarded-Proto": "https"})
    assert answer.status_code == 200 and "Strict-Transport-Security" not in answer


@pytest.mark.parametrize("path", [LOGIN, "/api/docs", "/nowhere", "/static/menshen/icon.svg"])
def test_every_page_has_the_policy(db, path):
    assert Client().get(path)["Content-Security-Policy"] == (
        "default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self'; style-src-attr 'unsafe-inline';"
        " img-src 'self' data:; font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none';"
        " frame-src 'self'; frame-ancestors 'self'"
    )


@pytest.mark.only_on("sqlite")
def test_the_browser_refuses_an_inline_script(live_server, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(live_server.url + LOGIN)
        with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
            page.evaluate("document.body.insertAdjacentHTML('beforeend', '<img src=data:, onerror=ran=1>')")
        assert page.evaluate("typeof ran") == "undefined"


def test_an_unknown_host_name_is_told_of_the_setting(db):
    answer = Client().get(LOGIN, headers={"Host": "example.com"})
    assert answer.status_code == 400 and "MENSHEN_HOSTS" in answer.text


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (InternalError, 503), (RuntimeError, 500)])
def test_a_page_is_a_503_while_the_database_is_down(admin_client, error, status):
    def fail(*query):
        raise error

    admin_client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        answer = admin_client.get("/dashboard/")
    assert answer.status_code == status and "Back to Menshen" in answer.text


@pytest.mark.parametrize("path", ["/admin/auth/user/?q=%00", "/admin/moderation/scene/%00/change/"])
def test_a_nul_in_an_address_is_no_server_error(admin_client, path):
    admin_client.raise_request_exception = False
    assert admin_client.get(path).status_code < 500


def test_a_body_that_is_not_utf8_is_refused(admin_client):
    body = b'{"decision": "approve", "candidates": {"1": {"word": "\xff"}}}'
    assert admin_client.post("/lexicon/candidates/decide", body, "application/json").status_code == 400


def test_an_import_refused_after_its_preview_says_why(admin_client, monkeypatch):
    monkeypatch.setattr(uploads, "import_words", Mock(side_effect=Refusal("Not this lexicon.")))
    sealed = uploads.Previewed("words.txt", [], set()).seal()
    assert "Not this lexicon." in admin_client.post("/lexicon/upload/confirm", {"sealed": sealed}, follow=True).text
