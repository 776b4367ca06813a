"""The queue page in Chromium."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from lexicon.models import Candidate, Category
from moderation.models import Decision, Message, QueueItem, Sample, Scene
from moderation.models.mail import MailRecord
from moderation.services.decisions import decide
from moderation.views.queue import page as queue_page
from tests.moderation.console.site import sign_in
from tests.moderation.queue.conftest import ADVERT, UNLIKE, make_reviewer

pytestmark = pytest.mark.django_db(transaction=True)
FALL_SILENT = "() => { window.fetch = () => new Promise(() => {}) }"  # no request may meet the emptying of tables
MARKUP = "\"'></bdi><img src=x onerror=hacked()><b>{{7}}"


@pytest.fixture
def sit(live_server, page):
    """Opens the queue for a new reviewer."""
    opened = []

    def sit(name, page=page):
        sign_in(page, live_server, make_reviewer(name))
        page.goto(f"{live_server.url}/queue/")
        ready(page)
        opened.append(page)
        return page

    yield sit
    for each in opened:
        if not each.is_closed():
            each.evaluate(FALL_SILENT)


def ready(page):
    # Looks at every frame, where `expect` would wait ever longer between looks.
    page.wait_for_function("document.querySelector('[data-do=pass]').ariaDisabled === 'false'")


def press(page, key, then):
    """Press a key once the item may be decided, and wait for the notice `then`."""
    ready(page)
    page.keyboard.press(key)
    expect(page.locator("#notice")).to_have_text(then)


def outcomes():
    return {message.text: (message.decided_action, message.decided_category) for message in Message.objects.all()}


def test_a_whole_shift_by_keyboard(send, sit):
    wave = [ADVERT, f"{ADVERT}，八折", f"{ADVERT} yan88.com"]
    send(*wave)
    for text in UNLIKE:
        send(text)
    page = sit("first")
    page.evaluate("window.sameLoad = true")
    page.keyboard.press("Shift+Slash")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("p")
    page.keyboard.press("Escape")

    expect(page.locator(".q-wave li")).to_have_count(2)
    expect(page.locator(".q-wave ins").filter(has_text="八折")).to_be_visible()
    press(page, "x", "")
    press(page, "b", "Blocked as Tobacco: 1.")
    press(page, "u", "Undone, and back in the queue: 1.")
    press(page, "b", "Blocked as Tobacco: 3.")
    press(page, "u", "Undone, and back in the queue: 3.")
    assert (QueueItem.objects.count(), Sample.objects.count()) == (6, 0)
    press(page, "b", "Blocked as Tobacco: 3.")

    press(page, "s", "")
    expect(page.locator("#text")).to_have_text(UNLIKE[1])
    ready(page)
    # As an input method sends it: the key has no name, only its place.
    page.dispatch_event("#stage", "keydown", {"key": "Process", "code": "KeyP", "keyCode": 229, "isComposing": True})
    expect(page.locator("#text")).to_have_text(UNLIKE[2])
    press(page, "2", "Blocked as Fraud: 1.")
    expect(page.get_by_text("you skipped it")).to_be_visible()
    page.keyboard.press("r")
    press(page, "p", "Passed: 1.")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    assert page.evaluate("window.sameLoad")
    singles = dict(zip(UNLIKE, [("pass", ""), ("pass", ""), ("block", "fraud")], strict=True))
    assert outcomes() == dict.fromkeys(wave, ("block", "tobacco")) | singles
    assert Sample.objects.count() == 4


def test_a_key_held_down_or_pressed_twice_decides_one_item(send, sit):
    send(*UNLIKE)
    page = sit("first")
    page.evaluate("""() => new MutationObserver(() => stage.dispatchEvent(
        new KeyboardEvent("keydown", {code: "KeyB", bubbles: true}))).observe(stage, {childList: true})""")
    page.keyboard.down("b")
    page.keyboard.press("p")
    expect(page.locator("#waiting")).to_have_text("2")
    ready(page)
    page.keyboard.down("b")  # a repeat, since it was never let go
    assert page.locator("[data-do=pass]").get_attribute("aria-disabled") == "false"
    assert Decision.objects.count() == 1


def test_in_a_long_queue_the_next_item_does_not_wait_for_the_server(send, sit, monkeypatch):
    monkeypatch.setattr(queue_page, "LONG_QUEUE", 3)
    texts = [*UNLIKE, ADVERT]
    for text in texts:
        send(text)
    page, held = sit("first"), []
    page.route("**/decide", lambda route: held.append(route), times=1)
    page.keyboard.press("p")
    expect(page.locator("#text")).to_have_text(texts[1])
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    expect(page.locator("#notice")).to_contain_text("The server did not answer")
    expect(page.locator("#text")).to_have_text(texts[0])

    press(page, "p", "Passed: 1.")
    press(page, "u", "Undone, and back in the queue: 1.")
    for text, key, notice in zip(texts, "bpbp", ["Blocked as Tobacco: 1.", "Passed: 1."] * 2, strict=True):
        expect(page.locator("#text")).to_have_text(text)
        press(page, key, notice)
    assert [outcomes()[text][0] for text in texts] == ["block", "pass"] * 2


def test_two_reviewers_at_once(send, sit, browser):
    send(*UNLIKE, ADVERT)
    with browser.new_context(locale="en") as context:
        pages = [sit("first"), sit("second", context.new_page())]
        seen = []
        for left in (2, 0):
            for page in pages:
                ready(page)
                seen.append(page.locator("#text").inner_text())
            for page in pages:
                page.keyboard.press("p")
            for page, text in zip(pages, seen[-2:], strict=True):
                expect(page.get_by_text(text, exact=True).and_(page.locator("#text"))).to_have_count(0)
            assert QueueItem.objects.count() == left
        pages[1].evaluate(FALL_SILENT)
    assert sorted(seen) == sorted([*UNLIKE, ADVERT])
    assert sorted(Decision.objects.values_list("reviewer__username", flat=True)) == ["first"] * 2 + ["second"] * 2


def test_a_lost_connection_and_an_expired_sign_in_lose_nothing(send, sit):
    send(*UNLIKE[:2])
    page = sit("first")
    text = page.locator("#text").inner_text()
    page.route("**/decide", lambda route: (route.fetch(), route.abort()), times=1)  # the answer is lost on its way
    press(page, "p", "The server did not answer. Nothing is lost: try the same key again.")
    expect(page.locator("#text")).to_have_text(text)
    press(page, "p", "Passed: 1.")

    Session.objects.all().delete()
    ready(page)
    page.keyboard.press("b")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Sign in, in a new tab").click()
    assert Decision.objects.count() == 1
    popup.value.fill("[name=username]", "first")
    popup.value.fill("[name=password]", "a long password")
    with popup.value.expect_navigation():
        popup.value.keyboard.press("Enter")
    popup.value.close()
    press(page, "b", "Blocked as Tobacco: 1.")


def test_selected_text_is_proposed(send, sit):
    [pk] = send(ADVERT)
    page = sit("first")
    select = "n => { const text = document.querySelector('#text').firstChild; getSelection().setBaseAndExtent(text, n, text, n + 4) }"  # noqa: E501
    page.evaluate(select, 4)
    press(page, "w", "Proposed, and waiting for approval: 低价出售")
    page.evaluate(select, 0)
    page.get_by_role("button", name="Propose as an allowed phrase").click()
    expect(page.locator("#notice")).to_contain_text("本店长期")
    proposed = Candidate.objects.order_by("pk").values_list("kind", "word", "category", "example_messages")
    assert list(proposed) == [("word", "低价出售", "tobacco", [pk.hex]), ("allow", "本店长期", "", [pk.hex])]


def test_markup_in_every_field_stays_text(api, send, sit, list_word):
    Scene.objects.update(name=MARKUP)
    Category.objects.create(code=MARKUP, name=MARKUP)
    list_word("<b>彩票</b>", "review", MARKUP)
    text = f"<b>彩票</b>{MARKUP}{ADVERT}"
    [decided] = send(f"{MARKUP}{text}", author=MARKUP)
    decide(decided, "block", category=MARKUP, reviewer=None)
    for pk in send(text, f"{text}<i>{MARKUP}", author=MARKUP):
        api.send(f"/api/v1/messages/{pk.hex}/reports", {"reason": MARKUP})
        MailRecord.objects.create(message_id=pk, sender=MARKUP, subject=MARKUP, recipients=MARKUP)
    page = sit("first")
    for field in ("#text", ".q-note", ".q-wave .q-note", ".q-wave .ms-tag", ".q-differences", ".q-past", "h2 bdi"):
        expect(page.locator(field).first).to_contain_text(MARKUP)
    assert page.locator("#queue :is(img, b, i)").count() == 0
    press(page, "b", f"Blocked as {MARKUP}: 2.")
    assert page.locator("#queue :is(img, b, i)").count() == 0
