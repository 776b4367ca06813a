import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from moderation.services.roles import Role, role_of
from moderation.services.tallies import update_tallies
from tests.moderation.console.site import PASSWORD, addresses, arrive, colleague, furnish

PUBLIC = r"/api/docs|/api/openapi.json|/i18n/setlang/|/admin/login/"
STAFF = PUBLIC + r"|/|/admin/(search/|autocomplete/|logout/|password_change/.*|jsi18n/|r/.*|nowhere|lexicon/)?"
REVIEWER = STAFF + r"|/queue/.*|/admin/moderation/(message|heldmail)/(?!export|.*erase).*"
EDITOR = REVIEWER + r"|(/admin)?/lexicon/.*|/admin/moderation/(run|sample)/(?!.*delete).*"
OPEN_TO = {None: STAFF, Role.REVIEWER: REVIEWER, Role.EDITOR: EDITOR}
USERS = "/admin/auth/user/"


def is_api(address):
    return address.startswith(("/api/v1/", "/v1/"))


def sign_in(name, password, browser=None, **extra):
    return (browser or Client()).post("/admin/login/", {"username": name, "password": password}, **extra)


def guess(name, browser=None):
    return [sign_in(name, "wrong", browser).status_code for _ in range(5)][-1]


def browser_of(name):
    browser = Client()
    assert sign_in(name, PASSWORD, browser).status_code == 302
    browser.post("/admin/logout/")
    return browser


def test_every_address_opens_to_its_roles_and_to_nobody_else(furnished, client):
    every = [address for address in addresses() if address != "/admin/logout/"]
    for address in every:
        for response in (client.get(address), client.post(address)):
            if is_api(address):
                assert response.status_code in (401, 404), address
            elif not re.fullmatch(PUBLIC, address):
                assert response.url.startswith("/admin/login/"), address

    pages = [address for address in every if not is_api(address)]
    client.force_login(colleague(Role.ADMIN, "first"))
    as_admin = {address: client.get(address).status_code for address in pages}
    # Nobody may add or delete the records that services write, and autocomplete needs a query.
    assert not [a for a, status in as_admin.items() if status == 403 and not re.search("add|delete|autocomplete", a)]
    working = {address for address, status in as_admin.items() if status == 200}
    assert len(working) > 50
    for role, allowed in OPEN_TO.items():
        client.force_login(colleague(role) if role else User.objects.create_user("roleless", is_staff=True))
        for address in pages:
            if not re.fullmatch(allowed, address):
                statuses = {send(address, follow=True).status_code for send in (client.get, client.post)}
                assert statuses == {403}, (role, address)
            elif address in working and not re.fullmatch(STAFF, address):
                assert client.get(address).status_code == 200, (role, address)


def test_no_page_makes_more_queries_for_more_rows(furnished, list_word, admin_client):
    def counts():
        found = {}
        for number, address in enumerate(addresses()):
            if not is_api(address) and not address.endswith(("/delete/", "/add/", "/history/")):
                with CaptureQueriesContext(connection) as queries:
                    admin_client.get(address)
                found[number] = (len(queries), address)
        return found

    def grow(number):
        furnish(list_word, number)
        arrive([f"香烟 {n}" for n in range(number * 3)], timedelta(days=number))
        update_tallies()

    grow(1)
    ContentType.objects.get_for_models(*apps.get_models())  # or the first visits would fill this cache
    few = counts()
    for number in range(2, 5):
        grow(number)
    assert [(*many, few[number][0]) for number, many in counts().items() if many[0] > few[number][0]] == []


@pytest.mark.parametrize("role", Role.values)
def test_one_form_adds_a_colleague_who_can_sign_in(admin_client, role):
    form = {"username": "new", "role": role, "password1": PASSWORD, "password2": PASSWORD}
    assert admin_client.post(f"{USERS}add/", form).url == USERS
    assert role_of(User.objects.get(username="new")) == role
    browser = Client()
    landed = browser.post("/admin/login/", {"username": "new", "password": PASSWORD}, follow=True)
    assert (landed.status_code, landed.request["PATH_INFO"]) == (200, "/queue/")


def test_a_demoted_superuser_loses_everything_else(admin_client):
    other = User.objects.create_superuser("other")
    admin_client.post(f"{USERS}{other.pk}/change/", {"username": "other", "role": "reviewer", "is_active": "on"})
    assert not User.objects.get(pk=other.pk).has_perm("lexicon.view_entry")


def test_an_admin_cannot_shut_themselves_out(admin_client, admin_user):
    saved = admin_client.post(f"{USERS}{admin_user.pk}/change/", {"username": "renamed", "role": "reviewer"})
    user = User.objects.get(pk=admin_user.pk)
    assert (saved.status_code, user.username, user.is_active, role_of(user)) == (302, "renamed", True, Role.ADMIN)


def test_guessing_locks_one_account_from_every_address_for_a_while(db):
    colleague(Role.REVIEWER), colleague(Role.ADMIN)
    guesses = [sign_in("reviewer", "wrong", REMOTE_ADDR=f"192.0.2.{n}").status_code for n in range(5)]
    assert guesses == [200, 200, 200, 200, 429]
    for spelling in ("reviewer", " ｒeviewer "):
        assert "locked for 15 minutes" in sign_in(spelling, PASSWORD).text
    assert sign_in("admin", PASSWORD, REMOTE_ADDR="192.0.2.1").status_code == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in("reviewer", PASSWORD).status_code == 302


def test_a_stranger_cannot_lock_the_owner_out(db):
    colleague(Role.REVIEWER), colleague(Role.ADMIN)
    owners, colleagues = browser_of("admin"), browser_of("reviewer")
    assert guess("admin") == 429
    assert sign_in("admin", PASSWORD, owners).status_code == 302
    assert sign_in("admin", PASSWORD).status_code == 429
    assert sign_in("admin", PASSWORD, colleagues).status_code == 429


def test_a_known_browser_has_five_guesses_of_its_own(db):
    colleague(Role.ADMIN)
    home, office = browser_of("admin"), browser_of("admin")
    assert guess("admin", office) == 429
    assert sign_in("admin", PASSWORD, office).status_code == 429
    assert sign_in("admin", PASSWORD, home).status_code == 302


def test_a_new_password_makes_every_browser_a_stranger(db):
    user = colleague(Role.ADMIN)
    browser = browser_of("admin")
    user.set_password(f"{PASSWORD}!")
    user.save()
    assert guess("admin") == 429
    assert sign_in("admin", f"{PASSWORD}!", browser).status_code == 429


def test_an_admin_unlocks_an_account(admin_client):
    user = colleague(Role.REVIEWER)
    assert guess("reviewer") == 429
    admin_client.post(USERS, {"action": "unlock", "_selected_action": user.pk})
    assert sign_in("reviewer", PASSWORD).status_code == 302
    assert Client().login(username="reviewer", password=PASSWORD)


@pytest.mark.parametrize(("origin", "status"), [("https://localhost", 302), ("https://example.com", 403)])
def test_sign_in_works_behind_a_proxy_that_adds_tls(db, origin, status):
    colleague(Role.REVIEWER)
    browser = Client(enforce_csrf_checks=True, headers={"Host": "localhost", "Origin": origin})
    token = browser.get("/admin/login/").cookies["csrftoken"].value
    form = {"username": "reviewer", "password": PASSWORD, "csrfmiddlewaretoken": token}
    assert browser.post("/admin/login/", form).status_code == status
