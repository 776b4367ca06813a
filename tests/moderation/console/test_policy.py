import re
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np
import pytest

from classifier.engine import Budget
from classifier.engine.training import train
from lexicon.models import Category
from moderation.demo.texts import Writer
from moderation.engine.forecast import ROUND_SHARES, Traffic, forecast, live_chances, propose_budgets
from moderation.engine.plane import SIZE, draw_plane
from moderation.models import Message, QueueItem, Scene
from moderation.services.planning import recent_traffic
from moderation.services.scenes import served_scene
from moderation.services.tallies import update_tallies
from tests.corpus import labelled
from tests.moderation.console.site import arrive

FORM = "/admin/moderation/scene/default/change/"
BUDGETS = {"ham_blocked_percent": 2, "spam_passed_percent": 5}
POLICY = {**BUDGETS, "audit_percent": 0, "overdue_hours": 24, "overdue_action": "wait"}
TRAFFIC = Traffic(messages=100_000, spam_share=0.1)


@pytest.fixture(scope="module")
def model():
    records = Writer(seed=1).messages(2000, 0.5)
    # Some wrong labels, so that budgets have something to trade.
    return train([r.text for r in records], [(r.label == "spam") != (n % 40 == 0) for n, r in enumerate(records)])


def test_the_form_sets_actions_by_category_and_shadow_mode(admin_client, api, list_word):
    list_word("香烟", category="tobacco")
    tobacco = f"category_{Category.objects.get(code='tobacco').pk}"
    admin_client.post(FORM, {**POLICY, tobacco: "block", "link": "review"})
    assert [api.moderate(text)["action"] for text in ("香烟", "https://example.com")] == ["block", "review"]
    assert admin_client.get(FORM).context["adminform"].form[tobacco].value() == "block"
    admin_client.post(FORM, {**POLICY, "shadow": "on"})
    answer = api.moderate("香烟")
    assert (answer["action"], Message.objects.get(pk=answer["id"]).action) == ("pass", "review")


def test_a_new_scene_is_made_in_the_same_form(admin_client, api):
    admin_client.post("/admin/moderation/scene/add/", {**POLICY, "slug": "chat_1"})
    assert api.moderate("你好", scene="chat_1")["scene"] == "chat_1"
    assert "no model yet" in admin_client.get("/plane/chat_1/").text


def test_a_preview_changes_nothing_and_applying_does(trained, admin_client):
    preview = admin_client.get("/plane/default/preview", {**BUDGETS, "messages": 500, "spam_percent": 100}).context
    assert preview["before"].thresholds.ham_needed > 0 == preview["after"].thresholds.ham_needed
    assert preview["before"].reviews > 450 > preview["after"].reviews
    assert Scene.objects.get(slug="default").budget == Budget()
    for wrong in ("1e-320", "-1", "nan", "51", ""):
        assert "errorlist" in admin_client.post("/plane/default/", {**BUDGETS, "ham_blocked_percent": wrong}).text
    admin_client.post("/plane/default/", {**BUDGETS, "rfh": 3})
    assert served_scene("default").scene.budget == Budget(0.02, 0.05, rfh=3)


def test_forecasts_rest_on_the_scenes_own_traffic(trained, no_audits):
    served = served_scene("default")
    assert recent_traffic(served.scene, served.scorer)[1:] == (False, 0)
    arrive(["第一天只有一部分"], timedelta(days=3))
    arrive([row["text"] for row in labelled(30, 270, seed=1)], timedelta(days=1))
    update_tallies()
    traffic = recent_traffic(served.scene, served.scorer).traffic
    assert (traffic.messages, traffic.spam_share) == (150, pytest.approx(0.1, abs=0.02))


@pytest.mark.parametrize("action", ["review", "block"])
def test_the_forecast_for_the_present_budget_is_what_the_queue_got(trained, no_audits, list_word, action):
    list_word("香烟", action)
    # The model sends this spam to review by itself, so the word adds items only among the good messages.
    rows = labelled(90, 210, seed=1)
    arrive([row["text"] + " 香烟" * (row["label"] == "spam" or n % 10 == 0) for n, row in enumerate(rows)])
    served = served_scene("default")
    traffic = replace(recent_traffic(served.scene, served.scorer).traffic, messages=len(rows))
    expected = forecast(served.scorer.model, served.scene.budget, traffic).reviews
    assert expected == pytest.approx(QueueItem.objects.count(), abs=12)


def test_the_share_of_spam_is_found_when_it_differs_from_the_samples():
    chance = np.random.default_rng(0)
    evidence = chance.normal(np.where(chance.random(20_000) < 0.05, 1.5, -1.5))
    assert live_chances(1 / (1 + np.exp(-3 * evidence)), 0.5).mean() == pytest.approx(0.05, abs=0.01)


def test_a_forecast_agrees_with_the_model_and_follows_the_share_of_spam(model):
    budget, share = Budget(0.02, 0.02), model.parameters.unseen.is_spam.mean()
    expected, cost = model.thresholds(budget), forecast(model, budget, Traffic(1000, share))
    assert cost.reviews == pytest.approx(1000 * expected.expected_review_share) and cost.reviews > 0
    assert cost.false_blocks == pytest.approx(1000 * (1 - share) * expected.expected_ham_blocked)
    assert forecast(model, budget, Traffic(1000, 1)).misses == pytest.approx(1000 * expected.expected_spam_passed)
    assert forecast(model, budget, TRAFFIC, borrowed=True).false_blocks == 0 < cost.false_blocks


def test_proposals_are_the_strictest_budgets_that_fit(model):
    budget, cost_of = Budget(0.02, 0.02), partial(forecast, model, traffic=TRAFFIC)
    capacity = int(cost_of(Budget(0.02, 0.1)).reviews) + 1
    assert cost_of(budget).reviews > capacity
    proposals = propose_budgets(budget, capacity, cost_of)
    assert all(proposal.reviews <= capacity for proposal in proposals)
    strictest = min(
        share for share in ROUND_SHARES if cost_of(Budget(0.02, share)).reviews <= capacity and share > 0.02
    )
    assert Budget(0.02, strictest) in [proposal.budget for proposal in proposals]
    assert Budget(0.02, strictest) not in [
        p.budget for p in propose_budgets(Budget(0.02, strictest), capacity, cost_of)
    ]
    assert propose_budgets(budget, 10, partial(forecast, model, traffic=replace(TRAFFIC, audit_share=0.01))) == []


@pytest.mark.parametrize(
    "budget", [Budget(0.02, 0.05), Budget(), Budget(rfs=40, rfh=1e300), Budget(0.02, minimum_risk=True)]
)
def test_the_points_beyond_a_drawn_margin_are_those_beyond_its_factor(model, budget):
    thresholds = model.thresholds(budget)
    x, y, is_spam = model.plane(1500)
    distance = ((x + model.z - y) / 2**0.5)[is_spam]
    for drawing, spam_side in zip(draw_plane(model, thresholds), (1, -1), strict=True):
        left, top = np.array(re.findall(r"M(\S+) (\S+?)h", drawing.spam), float).T
        for path, factor in ((drawing.line, 0), (drawing.rfs, thresholds.rfs), (drawing.rfh, -thresholds.rfh)):
            start, end = map(float, re.fullmatch(r"M0 (\S+)L\d+ (\S+)", path).groups())
            beyond = spam_side * (top - (start + (end - start) * left / SIZE))
            clear = abs(beyond) > 2  # of rounding
            assert ((beyond > 0) == (distance > factor))[clear].all() and clear.mean() > 0.9
