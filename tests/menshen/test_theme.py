"""What the admin theme brings, in a browser and under the Content-Security-Policy."""

import pytest
from playwright.sync_api import expect

from lexicon.models import Category
from tests.moderation.console.site import colleague, sign_in

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.only_on("sqlite")]


@pytest.fixture
def entry_form(live_server, page, list_word):
    sign_in(page, live_server, colleague("admin"))
    page.goto(f"{live_server.url}/admin/lexicon/entry/{list_word('香烟').pk}/change/")
    return page


def test_a_category_is_added_without_leaving_the_entry(entry_form):
    entry_form.locator("#add_id_category").dispatch_event("click")
    dialog = entry_form.frame_locator("iframe")
    dialog.locator("#id_code").fill("pets")
    dialog.get_by_role("button", name="Save").click()
    expect(entry_form.locator("#id_category")).to_have_value("pets")
    assert Category.objects.filter(code="pets").exists()


def test_typing_in_a_choice_does_not_start_a_new_entry(entry_form):
    entry_form.locator(".addlink").evaluate("link => link.onclick = () => !(window.left = true)")
    entry_form.locator("#id_category").press("c")
    assert not entry_form.evaluate("window.left")
    entry_form.get_by_role("button", name="Save", exact=True).press("c")
    assert entry_form.evaluate("window.left")


def test_the_sidebar_shows_on_a_laptop_and_folds_on_a_phone(entry_form):
    sidebar = entry_form.locator("#nav-sidebar-apps")
    entry_form.set_viewport_size({"width": 375, "height": 700})
    expect(sidebar).not_to_be_in_viewport()
    entry_form.set_viewport_size({"width": 1280, "height": 720})
    expect(sidebar).to_be_in_viewport()
