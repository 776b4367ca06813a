from datetime import timedelta

from django.db.models import F

from moderation.engine.mail.envelope import Address, Envelope
from moderation.models import MailPolicy, Message
from moderation.services.decisions import decide
from moderation.services.mail_intake import MailOptions, filter_mail

CLEAN, DOUBTFUL, SPAM = "明天上午开会", "我们出售发票", "欢迎来到网络赌场"


def mail(body, subject="Hello", sender="Li <li@sender.test>", headers=""):
    head = f"From: {sender}\nTo: wang@example.test\nSubject: {subject}\n{headers}"
    return f"{head}Content-Type: text/plain; charset=utf-8\n\n{body}\n".replace("\n", "\r\n").encode()


def too_deep(subject="Deep"):
    return f"Subject: {subject}\r\n".encode() + b"Content-Type: message/rfc822\r\n\r\n" * 40 + b"\r\nhello\r\n"


def set_policy(**fields):
    MailPolicy.objects.update_or_create(scene_id="mail", defaults=fields)


def receive(raw, sender="li@sender.test", recipients=("wang@example.test",), server="192.0.2.7"):
    """As the milter does."""
    envelope = Envelope(Address(sender), [Address(recipient) for recipient in recipients], server)
    return filter_mail(raw, MailOptions("mail"), envelope=envelope)


def decided_a_while_ago(message_id, action="pass"):
    decide(message_id, action, reviewer=None)
    Message.objects.filter(pk=message_id).update(decided_at=F("decided_at") - timedelta(minutes=1))
