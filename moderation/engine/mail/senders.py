"""Matching senders against allow and block lists."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from moderation.engine.verdict import Action

Network = IPv4Network | IPv6Network
_MAX_LABELS = 12
_MAX_LENGTH = 320
_LISTABLE = re.compile(r"(?:[^\s@<>*]+@)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")


@dataclass(frozen=True, slots=True)
class Rule:
    action: Action
    networks: tuple[Network, ...] = ()  # none: from any server

    def covers(self, server: str) -> bool:
        if not self.networks:
            return True
        try:
            address = ip_address(server)
        except ValueError:
            return False
        if isinstance(address, IPv6Address) and address.ipv4_mapped:
            address = address.ipv4_mapped
        return any(address in network for network in self.networks)


def parse_networks(text: str) -> tuple[Network, ...]:
    return tuple(ip_network(word, strict=False) for word in text.replace(",", " ").split())


def parse_sender(text: str) -> str:
    """An address or a domain in the form that lists hold. Raises ValueError for anything else."""
    sender = _normal(text.strip().removeprefix("*").removeprefix("@").removeprefix("."))
    if not _LISTABLE.fullmatch(sender):
        raise ValueError(f"{text!r} is neither an address nor a domain")
    return sender


def names_for(address: str) -> list[str]:
    """What a list may call this address, the most specific first: itself, its domain, and the domains above."""
    address = _normal(address[-_MAX_LENGTH:])
    labels = address.rpartition("@")[2].split(".")[-_MAX_LABELS:]
    return [address, *(".".join(labels[start:]) for start in range(len(labels)))] if "@" in address else []


def listed_action(addresses: Iterable[str], server: str, rules: Mapping[str, Rule]) -> Action | None:
    """The most specific rule counts for each of a mail's addresses. Between addresses, a block wins."""
    actions = {
        next((rules[name].action for name in names_for(address) if name in rules and rules[name].covers(server)), None)
        for address in addresses
    }
    return "block" if "block" in actions else "pass" if "pass" in actions else None


def _normal(address: str) -> str:
    user, at, domain = address.lower().rstrip(".").rpartition("@")
    with suppress(UnicodeError):
        domain = domain.encode("idna").decode()
    return user + at + domain
