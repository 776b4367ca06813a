"""Real processes: Postfix, the milter, and the worker that releases."""

import re
import smtplib
import threading
from contextlib import ExitStack, suppress
from itertools import count

from benchmarks.servers import is_listening, wait_for
from tests.mail_servers import launched
from tests.moderation.mail.mails import CLEAN, mail

SET_UP = """
from django.core.management import call_command
call_command("migrate", verbosity=0)
call_command("import_lexicon", "{words}", "--action", "review")
MailPolicy.objects.create(scene_id="mail", hold_on_review=True)
"""
PASS_ALL = """
from menshen.celery import app
from tests.moderation.mail.mails import decided_a_while_ago
for held in HeldMail.objects.all():
    decided_a_while_ago(held.pk)
for _ in range(4):
    app.send_task("moderation.tasks.release_mail")
print(HeldMail.objects.count())
"""


def test_killing_the_milter_while_it_holds_loses_no_mail(postfix, sink, installation, tmp_path):
    site = installation
    site.env |= {"MENSHEN_RELEASE_HOST": "127.0.0.1", "MENSHEN_RELEASE_PORT": str(postfix.release_port)}
    (tmp_path / "words.txt").write_text("开会\n")
    site.run("shell", "-c", SET_UP.format(words=tmp_path / "words.txt"))
    numbers, accepted, refusals = count(), set(), []

    def send_until_refused():
        with suppress(smtplib.SMTPServerDisconnected), smtplib.SMTP("127.0.0.1", postfix.port, "sender.test") as client:
            try:
                for number in numbers:
                    client.sendmail("li@sender.test", ["wang@example.test"], mail(CLEAN, subject=f"No. {number}"))
                    accepted.add(number)
            except smtplib.SMTPResponseException as error:
                refusals.append(error.smtp_code)
            except smtplib.SMTPRecipientsRefused as error:
                refusals.extend(code for code, _ in error.recipients.values())

    with ExitStack() as processes:
        milter = processes.enter_context(launched(site, "milter", "--port", postfix.milter_port))
        wait_for(lambda: is_listening(postfix.milter_port), 300)
        senders = [threading.Thread(target=send_until_refused) for _ in range(4)]
        for sender in senders:
            sender.start()
        wait_for(lambda: len(accepted) >= 20)
        milter.kill()
        for sender in senders:
            sender.join()
        assert refusals == [451] * 4 and not sink.mails

        processes.enter_context(launched(site, "worker", "delivery"))
        held = int(site.run("shell", "-v0", "-c", PASS_ALL).stdout)
        wait_for(lambda: len(sink.mails) >= held)
    delivered = [int(re.search(rb"Subject: No. (\d+)", each.content)[1]) for each in sink.mails]
    assert accepted <= set(delivered) and len(delivered) == len(set(delivered)) == held
