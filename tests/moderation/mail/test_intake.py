import pytest

from moderation.engine.limits import MAX_MAIL_BYTES
from moderation.mail.tags import tags_for
from moderation.models import EntryHit, HeldMail, MailRecord, MailSource, Message, QueueItem, Sample, Scene, SenderRule
from moderation.services.decisions import decide
from moderation.services.erasure import erase_messages
from tests.moderation.mail.mails import CLEAN, DOUBTFUL, SPAM, mail, receive, set_policy, too_deep

pytestmark = pytest.mark.usefixtures("words")


def test_of_mail_that_passes_the_body_is_not_kept_audited_or_learned(list_word):
    list_word("会议", "observe")
    list_word("秘密", "mask")
    Scene.objects.update(audit_percent=100)
    assert len(receive(mail("这是一个秘密", subject="会议通知")).answer.hits) == 2
    message = Message.objects.get()
    assert (message.text, [hit.text for hit in message.verdict.hits]) == ("会议通知", ["会议"])
    assert "秘密" not in str([list(model.objects.values()) for model in (Message, MailRecord, EntryHit)])
    assert (message.mail.sender, message.mail.recipients) == ("li@sender.test", "wang@example.test")
    assert not MailSource.objects.exists() and not QueueItem.objects.exists()
    decide(message.pk, "block", reviewer=None)
    assert not Sample.objects.exists()
    assert receive(mail("这是一个秘密", subject="会议通知")).answer.action == "block"
    assert receive(mail(CLEAN, subject="会议通知")).answer.action == "pass"


@pytest.mark.parametrize(("body", "kept"), [(CLEAN, []), (DOUBTFUL, [{"name": "表.pdf", "type": "a/b", "size": 3}])])
def test_attachments_are_listed_only_with_a_body_that_is_kept(body, kept):
    parts = f"--b\n\n{body}\n--b\nContent-Type: a/b; name=表.pdf\n\nabc\n--b--"
    receive(f"Content-Type: multipart/mixed; boundary=b\n\n{parts}".encode())
    assert MailRecord.objects.get().attachments == kept


def test_a_scene_can_opt_in_to_keeping_and_auditing_mail_that_passes():
    Scene.objects.update(audit_percent=100)
    set_policy(keep_passed=True)
    receive(mail(CLEAN))
    assert CLEAN in Message.objects.get().text and bytes(MailSource.objects.get().raw) == mail(CLEAN)
    assert QueueItem.objects.get().reason == "audit"


@pytest.mark.parametrize("raw", [mail(DOUBTFUL), mail(SPAM), too_deep()], ids=["review", "block", "limit"])
def test_shadow_mode_records_but_never_rejects_holds_or_tags(raw):
    Scene.objects.update(shadow=True)
    set_policy(reject_on_block=True, hold_on_review=True)
    filtered = receive(raw)
    tags = tags_for(filtered)
    assert (filtered.fate, tags.points, tags.headers["X-Spam-Flag"]) == ("deliver", 0, "NO")
    assert Message.objects.get().action != "pass" and not HeldMail.objects.exists()


def test_a_decision_on_unreadable_mail_says_nothing_of_other_mail():
    set_policy(hold_on_review=True)
    first = receive(too_deep())
    assert (first.fate, first.answer.decided_by, MailRecord.objects.get().subject) == ("hold", "limit", "Deep")
    decide(first.answer.id, "block", reviewer=None)
    assert receive(too_deep()).answer.action == "block"
    assert receive(too_deep() + b"other").answer.decided_by == "limit"
    assert receive(b"Subject: Deep\r\n\r\n").answer.action == "pass"
    assert not Sample.objects.exists()


def test_padding_past_the_text_limit_neither_passes_nor_hides_what_was_read():
    padding = "word " * 30_000
    assert receive(mail(padding)).answer.decided_by == "limit"
    assert receive(mail(SPAM + padding)).answer.action == "block"


def test_mail_too_large_to_hold_is_tagged_or_refused_but_never_dropped():
    raw = mail(CLEAN).ljust(MAX_MAIL_BYTES + 1)
    tagged = receive(raw)
    assert (tagged.fate, tagged.answer.action) == ("deliver", "review")
    assert len(MailSource.objects.get().raw) < 2**21
    set_policy(hold_on_review=True)
    assert receive(raw).fate == "too_large" and not HeldMail.objects.exists()


def test_erasure_clears_the_record_the_source_and_the_hold():
    set_policy(hold_on_review=True)
    assert receive(mail(DOUBTFUL)).fate == "hold"
    erase_messages(Message.objects.all())
    assert [model.objects.count() for model in (MailRecord, MailSource, HeldMail)] == [0, 0, 0]


@pytest.mark.parametrize(
    ("envelope", "header", "server", "decided_by"),
    [
        ("li@friend.test", "li@friend.test", "192.0.2.7", "allow_list"),
        ("bounce@esp.test", "LI@Mail.Friend.Test", "::ffff:192.0.2.7", "allow_list"),
        ("li@friend.test", "li@friend.test", "198.51.100.1", "lexicon"),
        ("li@friend.test", "li@friend.test", "", "lexicon"),
        ("x@notfriend.test", '"li@friend.test" <x@friend.test.other.test>', "192.0.2.7", "lexicon"),
        ("x@unproven.test", "x@unproven.test", "192.0.2.7", "lexicon"),
        ("", "x@bad.test", "", "block_list"),
        ("x@a.bad.test.", "li@friend.test", "192.0.2.7", "block_list"),
        ("good@bad.test", "good@bad.test", "", "allow_list"),
        ("", "x@例子.test", "", "block_list"),
    ],
)
def test_sender_lists(envelope, header, server, decided_by):
    SenderRule.objects.bulk_create(
        [
            SenderRule(sender="friend.test", kind="allow", networks="192.0.2.0/24"),
            SenderRule(sender="unproven.test", kind="allow"),
            SenderRule(sender="bad.test", kind="block"),
            SenderRule(sender="xn--fsqu00a.test", kind="block"),
            SenderRule(sender="good@bad.test", kind="allow", unverified=True),
            SenderRule(sender="other.test", kind="block", scene_id="default"),
        ]
    )
    answer = receive(mail(DOUBTFUL, sender=header), sender=envelope, server=server).answer
    action = {"allow_list": "pass", "lexicon": "review", "block_list": "block"}[decided_by]
    assert (answer.action, answer.decided_by) == (action, decided_by)
