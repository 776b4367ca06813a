import pytest
from playwright.sync_api import expect

from lexicon.engine.mining import REASONS
from lexicon.models import Candidate, Entry, LexiconVersion
from lexicon.services.candidates import replace_mined
from moderation.views import candidates

LIKELY = ["送彩金", "新年好", "返水", "洗码", "<b>荷官</b>", "盘口"]


@pytest.fixture
def opened(transactional_db, live_server, admin_client, page):
    chances = {word: 0.9 - rank / 100 for rank, word in enumerate(LIKELY)} | {"也许": 0.2}
    replace_mined(
        [
            Candidate(kind="word", word=word, category="gambling", action="review", probability=chance)
            for word, chance in chances.items()
        ]
    )
    session = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([session])
    page.goto(f"{live_server.url}/lexicon/candidates/")
    return page


def press(page, keys, *, leaving):
    for key in keys.split():
        page.keyboard.press(key)
    expect(page.locator(".ms-candidate")).to_have_count(leaving)


def words(state):
    return {candidate.word for candidate in Candidate.objects.filter(state=state)}


def test_every_reason_of_the_engine_has_a_sentence():
    assert candidates.REASONS.keys() == set(REASONS)
    assert all("42" in sentence.format(42) for sentence in candidates.REASONS.values())


def test_editing_approving_and_rejecting_by_keyboard(opened):
    press(opened, "e Backspace Escape a", leaving=6)
    expect(opened.locator("#outcome.ms-block")).not_to_be_empty()

    opened.keyboard.press("e")
    opened.keyboard.type("jar彩金")  # while typing, J, A and R are letters
    opened.get_by_label("Action").first.select_option("block")
    press(opened, "Enter", leaving=5)
    assert list(Entry.objects.values_list("word", "action")) == [("jar彩金", "block")]

    press(opened, "j k r", leaving=4)
    press(opened, "x j j x a", leaving=2)
    assert (words("approved"), words("rejected")) == ({"jar彩金", "返水", "<b>荷官</b>"}, {"新年好"})
    assert LexiconVersion.objects.count() == 2


def test_deciding_in_bulk_and_taking_a_rejection_back(opened):
    opened.get_by_label("select", exact=True).first.check()
    opened.keyboard.press("Enter")
    opened.get_by_role("button", name="Reject selected").click()
    expect(opened.locator(".ms-candidate")).to_have_count(5)

    opened.get_by_label("All on this page").check()
    opened.get_by_role("button", name="Approve selected").click()
    expect(opened.get_by_text("There are no candidates here.")).to_be_visible()
    assert (words("approved"), LexiconVersion.objects.count()) == (set(LIKELY[1:]), 1)

    opened.get_by_role("link", name="Rejected (1)").click()
    opened.get_by_role("button", name="Reopen").click()
    expect(opened.get_by_text("There are no candidates here.")).to_be_visible()
    assert words("pending") == {"送彩金", "也许"}
