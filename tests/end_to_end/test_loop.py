"""The loop through the real processes: verdict, decision, sample, candidate, entry."""

import random
import re

from playwright.sync_api import expect

from benchmarks.servers import wait_for
from tests.corpus import FILLER, HAM, write_jsonl
from tests.installation import ROOT

NEW_WORD = "星钻彩"


def test_a_message_goes_from_the_api_to_the_queue_to_a_decision_to_a_sample(site, page):
    site.sign_in(page)

    page.goto(f"{site.url}/admin/lexicon/entry/add/")
    page.fill("[name=word]", "翡翠手镯")
    page.select_option("[name=category]", "advert")
    page.click("[name=_save]")
    wait_for(lambda: site.moderate("翡翠手镯", store=False)["hits"])
    message = wait_for(lambda: (found := site.score_later("<b>特价</b>翡*翠手鐲"))["hits"] and found)
    assert message["status"] == "in_review"

    page.goto(f"{site.url}/queue/")
    expect(page.locator("mark.hit").first).to_have_text("翡*翠手鐲")
    page.get_by_role("button", name="Block").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert wait_for(lambda: site.message(message["id"])["decision"])["action"] == "block"

    page.goto(f"{site.url}/admin/moderation/sample/")
    expect(page.locator("#result_list tbody tr")).to_contain_text([re.compile(r"<b>特价</b>翡\*翠手鐲\s+Spam")])
    assert site.moderate("<b>特价</b>翡*翠手鐲")["decided_by"] == "reviewer"


def advert(word, chance):
    before, after = ("".join(chance.choices(FILLER, k=4)) for _ in range(2))
    return f"{before}，{chance.choice('来上到玩进逛')}{word}{chance.choice('送看赢领拿选')}{after}"


def test_decisions_lead_to_a_candidate_whose_approval_is_live_in_another_process(site, page, tmp_path):
    chance = random.Random(0)
    starter = (ROOT / "lexicon/starter/entries.csv").read_text().splitlines()
    plain = [row.split(",")[0] for row in starter if row.endswith(",gambling,review,,")]
    listed = [word for word in plain if len(word) <= 4][:40]
    spam = [advert(word, chance) for word in listed * 8]
    ham = ["，".join([*map(chance.choice, HAM), "".join(chance.choices(FILLER, k=8))]) for _ in range(400)]
    rows = [{"text": text, "label": "spam"} for text in spam] + [{"text": text, "label": "ham"} for text in ham]
    site.run("import_samples", write_jsonl(tmp_path / "samples.jsonl", rows))

    # The new word is in no import: it arrives only through decisions.
    key = site.run("create_api_key", "moderators", "--scope=trusted").stdout.strip()
    for _ in range(12):
        sent = site.call("/api/v1/moderate", {"text": advert(NEW_WORD, chance)}, key=key)[1]
        assert site.call(f"/api/v1/messages/{sent['id']}/feedback", {"label": "spam"}, key=key)[0] == 200

    site.sign_in(page)
    page.goto(f"{site.url}/lexicon/candidates/")
    page.get_by_role("button", name="Mine now").click()
    expect(page.get_by_text("wait for approval")).to_be_visible(timeout=120_000)
    card = page.get_by_role("form", name=NEW_WORD, exact=True)
    expect(card.locator("mark.hit").first).to_have_text(NEW_WORD)
    assert not site.moderate(f"来玩{NEW_WORD}", store=False)["hits"]

    card.focus()
    page.keyboard.press("a")
    expect(card).to_have_count(0)

    assert wait_for(lambda: site.score_later(f"来玩{NEW_WORD}")["hits"])[0]["word"] == NEW_WORD
