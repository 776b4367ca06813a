import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.utils.html import escape
from playwright.sync_api import expect

from moderation.models import Message, Scene
from moderation.services import history
from tests.moderation.console.site import MARKUP, addresses, arrive, colleague, sign_in

pytestmark = pytest.mark.django_db(transaction=True)
PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 900}
LOADED_LATER = {"/queue/": ".ms-text", "/api/docs": ".opblock"}


def serious_faults(page, rules=None, skipped="xss"):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    return page.evaluate(
        """async ([rules, skipped]) => {
            const options = {resultTypes: ["violations"], ...(rules && {runOnly: rules})};
            const found = await axe.run({exclude: [skipped]}, options);
            const serious = found.violations.filter(fault => ["serious", "critical"].includes(fault.impact));
            return serious.flatMap(fault => fault.nodes.map(node => `${fault.id}: ${node.html.slice(0, 200)}`));
        }""",
        [rules, skipped],
    )


@pytest.mark.only_on("sqlite")  # slow, and test_access.py opens every page on both databases
def test_every_page_keeps_markup_as_text_is_accessible_fits_a_phone_and_stays_at_home(
    furnished, live_server, page, admin_client
):
    # The browser is slow, so it sees only the pages that bring a template that no page before them had.
    chosen, templates, marked = [], set(), 0
    for address in [*addresses(), "/lexicon/candidates/?show=pending"]:
        response = admin_client.get(address)
        if "html" in response.get("Content-Type", "") and response.status_code in (200, 404):
            assert "<xss" not in response.text, address
            marked += escape(MARKUP) in response.text
            if "<html" in response.text and not templates.issuperset(names := {t.name for t in response.templates}):
                chosen.append(address)
                templates |= names
    assert marked > 30 and len(chosen) > 20

    requested, faults = set(), {}
    page.on("request", lambda request: requested.add(request.url))
    page.goto(live_server.url)
    assert serious_faults(page) == []
    sign_in(page, live_server, colleague("admin", "lead"))
    for address in chosen:
        page.set_viewport_size(DESKTOP)
        page.emulate_media(color_scheme="light")
        page.goto(live_server.url + address)
        expect(page.locator(".htmx-request")).to_have_count(0)
        if address in LOADED_LATER:
            expect(page.locator(LOADED_LATER[address]).first).to_be_visible()
        assert page.locator("xss").count() == 0, address
        skipped = "xss" if address == "/dashboard/" else "#nav-sidebar-apps"  # the same on every page
        faults[address] = serious_faults(page, skipped=skipped)

        page.emulate_media(color_scheme="dark")
        page.evaluate("document.documentElement.classList.add('dark')")
        page.set_viewport_size(PHONE)
        page.evaluate("document.getAnimations().forEach(animation => animation.cancel())")
        faults[address] += serious_faults(page, ["color-contrast", "scrollable-region-focusable"])
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            faults[address].append("too wide for a phone")
    assert {address: found for address, found in faults.items() if found} == {}
    assert [url for url in requested if not url.startswith((live_server.url, "data:", "blob:"))] == []


def test_each_role_is_offered_its_pages_and_refused_the_others(no_audits, live_server, page):
    [message] = arrive(["看似正常"])
    for role, last_link, offered in [
        ("reviewer", "Held mail", 0),
        ("lexicon editor", "Held mail", 1),
        ("admin", "Users", 3),
    ]:
        sign_in(page, live_server, colleague(role, f"the-{role}"))
        page.goto(f"{live_server.url}/admin/moderation/message/")
        links = page.locator("#nav-sidebar-apps a")
        expect(links.last).to_contain_text(last_link)
        expect(links.filter(has_text=re.compile("Entries|Dashboard|Scenes"))).to_have_count(offered)
        expect(page.get_by_role("button", name="Export CSV")).to_have_count(int(role == "admin"))
        page.get_by_role("link", name="看似正常").click()
        page.get_by_role("button", name="Block").click()
        expect(page.locator("#decisions")).to_contain_text(f"the-{role}")
        expect(page.get_by_text("Erase", exact=True)).to_have_count(int(role == "admin"))
        page.goto(f"{live_server.url}/dashboard/")
        expect(page.get_by_role("heading", name="Backlog" if role == "admin" else "Not allowed")).to_be_visible()
    assert Message.objects.get(pk=message.pk).decisions.count() == 3


def test_the_lead_searches_far_back_moves_a_budget_and_takes_a_proposal(
    trained, no_audits, live_server, page, monkeypatch
):
    monkeypatch.setattr(history, "READ_IN_A_STEP", 10)
    arrive(["很久以前", *["后来"] * 35])
    sign_in(page, live_server, colleague("admin", "lead"))
    page.goto(f"{live_server.url}/admin/moderation/message/?text=以前")
    expect(page.locator("#found > li")).to_contain_text(["很久以前", "The search is complete."])

    page.goto(f"{live_server.url}/plane/")
    expect(page.locator("#preview")).to_contain_text("instead of blocking")
    page.get_by_role("slider").first.press("End")
    expect(page.locator("#preview")).not_to_contain_text("instead of blocking")
    assert Scene.objects.get(slug="default").ham_blocked_percent == 0.1
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Whole policy").click()
    expect(page.locator("[name=ham_blocked_percent]")).to_have_value("10.0")

    page.fill("[name=daily_capacity]", "1000")
    page.get_by_role("button", name="Use these").first.click()
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url("**/scene/")
    scene = Scene.objects.get(slug="default")
    assert (scene.daily_capacity, scene.ham_blocked_percent) == (1000, 2)


def test_a_bad_backtest_shows_beside_save_without_scrolling(trained, live_server, page, admin_user):
    sign_in(page, live_server, admin_user)
    page.goto(f"{live_server.url}/admin/lexicon/entry/add/")
    page.fill("[name=word]", "公园")
    page.select_option("[name=category]", "advert")
    expect(page.get_by_text("That is too much ham")).to_be_in_viewport()
