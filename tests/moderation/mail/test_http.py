"""Mail in the API and the admin site."""

from uuid import UUID

import pytest
from django.contrib.auth.models import Permission, User
from django.template.loader import render_to_string
from django.urls import reverse

from moderation.models import Delivery, HeldMail, MailRecord, Message, SenderRule, Webhook
from moderation.services.mail_release import release_due
from tests.conftest import Api
from tests.moderation.mail.mails import CLEAN, DOUBTFUL, SPAM, decided_a_while_ago, mail, receive, set_policy, too_deep

pytestmark = pytest.mark.usefixtures("words")


def post(api, raw, path="/api/v1/moderate", **options):
    return api.post(path, raw, "message/rfc822", query_params=options)


def test_the_api_takes_a_raw_mail_with_options_in_the_query(api):
    set_policy(hold_on_review=True)
    answer = post(api, mail(DOUBTFUL), scene="mail", author="li").json()
    [hit] = answer["hits"]
    assert (answer["status"], answer["masked"][hit["start"] : hit["end"]]) == ("in_review", "**")
    message = Message.objects.get(pk=answer["id"])
    assert (message.author, message.mail.sender, message.mail.recipients) == (
        "li",
        "li@sender.test",
        "wang@example.test",
    )
    assert not HeldMail.objects.exists()
    assert post(api, too_deep()).json()["decided_by"] == "limit"
    unstored = post(api, mail(SPAM), store="false").json()
    assert (unstored["id"], unstored["scene"], unstored["action"]) == (None, "default", "block")
    assert Message.objects.count() == 2


def test_a_retry_stores_one_mail_and_another_mail_cannot_take_its_id(api):
    first, again = (post(api, mail(CLEAN), client_id="7").json() for _ in range(2))
    assert first["id"] == again["id"] and MailRecord.objects.count() == 1
    assert post(api, mail("other"), client_id="7").status_code == 409


def test_an_asynchronous_mail_that_passes_never_has_its_body_stored(api):
    Webhook.objects.create(client=api.key.client, url="https://hooks.example.test/")
    response = post(api, mail(CLEAN), "/api/v1/messages")
    assert response.status_code == 202
    assert api.get(f"/api/v1/messages/{response.json()['id']}").json()["masked"] == "Hello"
    assert Delivery.objects.get().event_type == "message.scored"


def test_bad_options_are_refused(api):
    assert post(api, b"x", sceen="mail").json()["error"]["field"] == "sceen"
    assert post(api, b"x", scene="nowhere").json()["error"]["code"] == "unknown_scene"
    assert post(api, b"x", "/api/v1/messages", store="false").status_code == 400
    assert post(Api("narrow", scenes=["default"]), b"x", scene="mail").status_code == 403
    assert not Message.objects.exists()


def test_the_schema_describes_mail(admin_client):
    paths = admin_client.get("/api/openapi.json").json()["paths"]
    for operation in (paths["/api/v1/moderate"]["post"], paths["/api/v1/messages"]["post"]):
        assert list(operation["requestBody"]["content"]) == ["application/json", "message/rfc822"]
        assert "scene" in [parameter["name"] for parameter in operation["parameters"]]


def test_a_mail_stays_text_in_its_panel_and_its_source(client):
    script = "<script>alert(1)</script>"
    parts = f'--b\n\n{DOUBTFUL}\n--b\nContent-Type: application/pdf; name="<b>.pdf"\n\nx\n--b--'
    raw = mail(
        parts, subject=script, sender=f"{script} <a@b.test>", headers="Content-Type: multipart/mixed; boundary=b\n"
    )
    message = Message.objects.get(pk=receive(raw, sender=script, recipients=[script]).answer.id)
    panel = render_to_string("mail/message.html", {"message": message})
    url = reverse("admin:mail_source", args=[message.pk])
    assert "<script" not in panel and panel.count("&lt;script&gt;") == 4 and "&lt;b&gt;.pdf" in panel and url in panel

    assert client.get(url).status_code == 302
    user = User.objects.create_user("reviewer", is_staff=True)
    client.force_login(user)
    assert client.get(url).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="add_decision"))
    source = client.get(url)
    assert (source.content, source["Content-Type"]) == (raw, "text/plain; charset=utf-8")
    assert source["X-Content-Type-Options"] == "nosniff" and "sandbox" in source["Content-Security-Policy"]


def test_a_failed_release_is_shown_and_can_be_retried(admin_client, sink):
    set_policy(hold_on_review=True)
    receive(mail(DOUBTFUL, subject="Still waiting"))
    failed = UUID(receive(mail(DOUBTFUL)).answer.id)
    sink.refused["DATA"] = "452 No space"
    decided_a_while_ago(failed)
    release_due()
    url = reverse("admin:moderation_heldmail_changelist")
    page = admin_client.get(url, {"state": "failed"}).text
    assert "452 No space" in page and "Still waiting" not in page
    assert "452 No space" in admin_client.get(reverse("admin:moderation_heldmail_change", args=[failed])).text
    sink.refused.clear()
    admin_client.post(url, {"action": "retry", "_selected_action": HeldMail.objects.values_list("pk", flat=True)})
    release_due()
    assert len(sink.mails) == 1


def test_an_allow_rule_needs_its_servers_or_an_explicit_risk(admin_client):
    def add(**fields):
        form = {"scene": "mail", "sender": " @Friend.Test", "kind": "allow", **fields}
        return admin_client.post(reverse("admin:moderation_senderrule_add"), form)

    assert "can be forged" in add().text
    assert "IP addresses" in add(networks="friend.test").context["errors"].as_text()
    assert "one domain" in add(sender="Li <li@friend.test>", unverified="on").text
    add(networks="192.0.2.7/24, 2001:db8::1")
    assert "already exists" in add(unverified="on").text
    assert list(SenderRule.objects.values_list("sender", "networks")) == [
        ("friend.test", "192.0.2.0/24\n2001:db8::1/128")
    ]
