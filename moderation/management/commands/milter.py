from typing import Any

from moderation.mail.listener import Conversation
from moderation.mail.milter import Milter
from moderation.management.listeners import ListenerCommand


class Command(ListenerCommand):
    help = "Filter mail for Postfix. It only adds headers, unless the scene's mail policy rejects or holds."
    default_port = 11332

    def conversation(self, options: dict[str, Any]) -> Conversation:
        return Milter(options["scene"]).converse
