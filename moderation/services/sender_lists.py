"""A scene's allow and block lists of senders."""

from collections.abc import Iterable, Mapping

from django.db import connection

from moderation.engine.mail.senders import Rule, listed_action, names_for, parse_networks
from moderation.engine.verdict import Verdict
from moderation.models import SenderRule


def rules_for(scene: str, addresses: Iterable[str]) -> dict[str, Rule]:
    """The scene's rules that name any of the addresses, by that name."""
    if not (names := {name for address in addresses for name in names_for(address)}):
        return {}
    with connection.cursor() as cursor:  # plain SQL: the ORM would cost more than reading the mail
        cursor.execute(
            f"SELECT sender, kind, networks, unverified FROM {SenderRule._meta.db_table}"
            f" WHERE scene_id = %s AND sender IN ({', '.join(['%s'] * len(names))})",
            [scene, *names],
        )
        return {
            sender: Rule("block" if kind == SenderRule.Kind.BLOCK else "pass", parse_networks(networks))
            for sender, kind, networks, unverified in cursor.fetchall()
            if not SenderRule(kind=kind, networks=networks, unverified=unverified).lacks_proof
        }


def apply_rules(verdict: Verdict, rules: Mapping[str, Rule], addresses: Iterable[str], server: str) -> None:
    """A listed sender overrides the verdict. `server` is the SMTP client's IP address, if that is known."""
    action = listed_action(addresses, server, rules) if rules else None
    if action == "block":
        verdict.action, verdict.decided_by = action, "block_list"
    elif action == "pass":
        verdict.action, verdict.decided_by, verdict.categories = action, "allow_list", ()
