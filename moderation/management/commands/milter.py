from typing import Any

from moderation.mail.judge import Judge
from moderation.mail.listener import Conversation
from moderation.mail.milter import Milter
from moderation.management.listeners import ListenerCommand


class Command(ListenerCommand):
    help = "Filter mail for Postfix. It only adds headers, unless the scene's mail policy rejects or holds."
    role = "milter"
    default_port = 11332

    def conversation(self, judge: Judge, options: dict[str, Any]) -> Conversation:
        return Milter(judge).converse
