"""A scene's allow and block lists of senders."""

from collections.abc import Iterable, Sequence

from moderation.engine.mail.senders import Rule, listed_action, names_for, parse_networks
from moderation.engine.verdict import Verdict
from moderation.models import Scene, SenderRule


def apply_sender_lists(verdict: Verdict, scene: Scene, addresses: Sequence[str], server: str) -> None:
    """A listed sender overrides the verdict. `server` is the SMTP client's IP address, if that is known."""
    names = [name for address in addresses for name in names_for(address)]
    rules = {
        row.sender: Rule("block" if row.kind == SenderRule.Kind.BLOCK else "pass", parse_networks(row.networks))
        for row in _rules_named(scene, names)
        if not row.lacks_proof
    }
    action = listed_action(addresses, server, rules)
    if action == "block":
        verdict.action, verdict.decided_by = action, "block_list"
    elif action == "pass":
        verdict.action, verdict.decided_by, verdict.categories = action, "allow_list", ()


def _rules_named(scene: Scene, names: Sequence[str]) -> Iterable[SenderRule]:
    # Plain SQL: building this query in the ORM costs more than reading and judging the mail.
    marks = ", ".join(["%s"] * len(names))
    query = f"SELECT * FROM {SenderRule._meta.db_table} WHERE scene_id = %s AND sender IN ({marks})"
    return SenderRule.objects.raw(query, [scene.slug, *names]) if names else ()
