import pytest

from moderation.models import Message, QueueItem
from moderation.services import judging
from moderation.services.scoring import drain_pending


def fail_on(monkeypatch, is_fatal):
    moderate = judging.moderate

    def failing(texts, *rest):
        if any(map(is_fatal, texts)):
            raise ValueError
        return moderate(texts, *rest)

    monkeypatch.setattr(judging, "moderate", failing)


def test_a_text_that_the_pipeline_fails_on_goes_to_review_and_holds_up_no_other(api, monkeypatch):
    for text in ("一", "二", "毒", "四", "五"):
        api.send("/api/v1/messages", {"text": text})
    fail_on(monkeypatch, lambda text: text == "毒")
    drain_pending()
    assert sorted(Message.objects.values_list("action", flat=True)) == ["pass"] * 4 + ["review"]
    message = QueueItem.objects.get().message
    assert (message.text, message.verdict.decided_by) == ("毒", "error")


def test_a_pipeline_that_fails_on_everything_leaves_the_messages_pending(api, monkeypatch):
    api.send("/api/v1/messages", {"text": "一"})
    fail_on(monkeypatch, lambda text: True)
    with pytest.raises(ValueError):
        drain_pending()
    assert Message.objects.get().status == "pending"
