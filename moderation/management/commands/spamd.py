from argparse import ArgumentParser
from typing import Any

from moderation.mail.judge import Judge
from moderation.mail.listener import Conversation
from moderation.mail.spamd import Spamd
from moderation.management.listeners import ListenerCommand


class Command(ListenerCommand):
    help = "Filter mail for spamc, Exim and other clients of SpamAssassin's spamd."
    role = "spamd"
    default_port = 783

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--allow-tell", action="store_true", help="let anyone who can connect add and remove samples"
        )

    def conversation(self, judge: Judge, options: dict[str, Any]) -> Conversation:
        return Spamd(judge, options["allow_tell"]).converse
