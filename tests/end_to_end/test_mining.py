import random

from playwright.sync_api import expect

from benchmarks.servers import wait_for
from tests.corpus import FILLER, HAM, write_jsonl
from tests.installation import ROOT

NEW_WORD = "星钻彩"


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

    def worker_hits():
        sent = site.call("/api/v1/messages", {"text": f"来玩{NEW_WORD}"})[1]
        return wait_for(lambda: (message := site.message(sent["id"]))["status"] != "pending" and message)["hits"]

    assert wait_for(worker_hits)[0]["word"] == NEW_WORD
