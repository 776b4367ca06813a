import asyncio
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.db import connection

from menshen.support import commands, preflight
from moderation.mail.judge import Judge
from moderation.mail.listener import Conversation, serve
from moderation.models import MAIL_SCENE
from moderation.services import serving
from moderation.services.scenes import get_scene


class ListenerCommand(commands.Command):
    """A command that serves a mail protocol."""

    role: str
    default_port: int

    def add_arguments(self, parser: ArgumentParser) -> None:
        commands.add_address_arguments(parser, port=self.default_port)
        parser.add_argument("--scene", default=MAIL_SCENE, help="default: %(default)s")

    def conversation(self, judge: Judge, options: dict[str, Any]) -> Conversation:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        preflight.check_servers()
        host, port, scene = options["host"], options["port"], get_scene(options["scene"]).slug
        serving.start(self.role)
        connection.close()  # this thread only tends sockets from here on
        greeting = f"Filtering mail on {host}:{port}, in the scene {scene}."
        judge, greet = Judge(scene), partial(self.stderr.write, greeting, style_func=str)
        asyncio.run(serve(self.conversation(judge, options), judge, host, port, greet))
