"""Who gets which slot. A resource gets all that it claims or nothing new, so no setting arrives by half."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from argosy.core.findings import Finding, conflict, error, waiting
from argosy.core.marks import ADOPT
from argosy.settings.claims import Claim, Slot
from argosy.settings.ledger import Ledger

NOBODY = "nobody"
"""Holds the entries that someone else put into the key that holds all wildcards."""

_MAX_KEY = 253
# A ConfigMap holds 1 MiB. The rest is for the keys' names, and the indentation of wildcards' scripts.
_MAX_BYTES = 900_000


@dataclass(frozen=True)
class Member:
    name: str
    """Its kind, a slash and its name."""
    claims: Sequence[Claim] | None
    """None if it is invalid, paused or waiting: it keeps what it has."""


class Settlement:
    """The holder of a slot keeps it; a free one goes to the first member that claims it.

    Slots whose holder is no member (an instance's defaults, or a resource that vanished without its
    teardown) stay as they are, until a member claims them.
    """

    def __init__(self, ledger: Ledger, members: Sequence[Member]) -> None:
        self.holders = dict(ledger.holders)
        self.obstacles: dict[str, list[Finding]] = {}
        self._ledger = ledger
        self._members = {member.name for member in members}
        self._granted: dict[Slot, Any] = {}
        pending = [member for member in members if member.claims is not None]
        # What one member gives up may be what an earlier one waits for.
        while pending != (pending := [member for member in pending if not self._admit(member)]):
            pass

    @property
    def values(self) -> dict[Slot, Any]:
        known = self._ledger.values | self._granted
        return {slot: known[slot] for slot in self.holders if slot in known}

    def granted_to(self, member: str) -> dict[Slot, Any]:
        return {slot: value for slot, value in self._granted.items() if self.holders.get(slot) == member}

    def fill_in(self, member: str, defaults: Mapping[Slot, Any]) -> None:
        """Defaults take only what no one else has, even where a key is on offer."""
        self._release(member)
        for slot, value in defaults.items():
            if slot not in self.holders and not self._ledger.is_foreign(slot):
                self.holders[slot], self._granted[slot] = member, value

    def keep_foreign_entries(self) -> None:
        """That key is written whole, so once it is ours, others' entries in it must be written too."""
        if any(slot.entry for slot in (*self.holders, *self._ledger.holders)):
            for slot in self._ledger.values:
                if slot.entry and slot not in self._ledger.holders:
                    self.holders.setdefault(slot, NOBODY)

    def _admit(self, member: Member) -> bool:
        wanted = {self._slot_for(member.name, claim): claim for claim in member.claims or ()}
        obstacles = [
            found for slot, claim in wanted.items() for found in self._bars(member.name, slot, claim)
        ]
        obstacles += self._overflows(member.name, wanted)
        self.obstacles[member.name] = list(dict.fromkeys(obstacles))
        if not obstacles:
            self._release(member.name)
            for slot, claim in wanted.items():
                self.holders[slot], self._granted[slot] = member.name, claim.value
        return not obstacles

    def _release(self, member: str) -> None:
        self.holders = {slot: holder for slot, holder in self.holders.items() if holder != member}

    def _slot_for(self, member: str, claim: Claim) -> Slot:
        return claim.spare if claim.spare and any(self._bars(member, claim.slot, claim)) else claim.slot

    def _bars(self, member: str, slot: Slot, claim: Claim) -> Iterator[Finding]:
        holder = self.holders.get(slot, member)
        if len(slot.key) > _MAX_KEY or slot.key.startswith(".."):
            problem = f"makes a key that has over {_MAX_KEY} characters, or starts with two dots"
            yield error(claim.source, problem, "shorten it")
        elif not self._ledger.exists(slot.store):
            yield waiting(
                "", f"{slot.store} does not exist in this namespace", "create it, or install Argo CD"
            )
        elif holder != member and holder in self._members:
            problem = f"{slot} is already set by {holder.replace('/', ' ')}"
            yield conflict(claim.source, problem, "set it in only one of them")
        elif self._ledger.is_foreign(slot) and not self._ledger.is_handed_over(slot):
            remedy = f"remove it there, or hand it over by annotating {slot.store} with {ADOPT}={slot.key}"
            yield conflict(claim.source, f"{slot.whole} was written by someone else", remedy)
        else:
            yield from self._overlaps(member, slot, claim)

    def _overflows(self, member: str, wanted: Mapping[Slot, Claim]) -> Iterator[Finding]:
        """The API server would refuse the whole write, and with it everyone else's changes."""
        growing = {
            slot.store: claim
            for slot, claim in wanted.items()
            if claim.value != self._ledger.values.get(slot)
        }
        for store, claim in growing.items():
            others = self._ledger.values | self._granted
            values = [
                value
                for slot, value in others.items()
                if slot.store == store and self.holders.get(slot) != member and slot not in wanted
            ]
            values += (each.value for slot, each in wanted.items() if slot.store == store)
            if sum(len(str(value).encode()) for value in values) > _MAX_BYTES:
                problem = f"would make {store} larger than {_MAX_BYTES:,} bytes"
                yield conflict(claim.source, problem, "shorten this, or other settings", "TooLarge")

    def _overlaps(self, member: str, slot: Slot, claim: Claim) -> Iterator[Finding]:
        """Of two wildcard checks for one kind, Argo CD takes one at random, each time."""
        if (pattern := slot.health_pattern) is None:
            return
        foreign = {other: NOBODY for other in self._ledger.values if other not in self._ledger.holders}
        for other, holder in (foreign | self.holders).items():
            rival = other.health_pattern
            if rival and other != slot and holder != member and rival.overlaps(pattern):
                whose = f"in {other.whole}" if holder == NOBODY else f"of {holder.replace('/', ' ')}"
                problem = (
                    f"overlaps the check for {rival.entry} {whose}, and Argo CD would pick one at random"
                )
                yield conflict(claim.source, problem, "narrow one of them, or name an exact kind")
