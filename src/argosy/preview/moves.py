"""Which instances would follow their channel to another version, and which would stay."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from argosy.core.findings import Blocked
from argosy.core.objects import Ref
from argosy.instances.model import ArgoCDInstance
from argosy.instances.model.inheritance import completed
from argosy.instances.model.lookup import present_version
from argosy.offline.settling import Settling
from argosy.platform.model import platform_of


@dataclass(frozen=True)
class Move:
    ref: Ref
    channel: str
    present: str
    target: str
    """Empty if the Platform has no such channel."""
    held_back: list[str]
    """Why it stays. Empty if it moves."""


def moves(settling: Settling) -> Iterator[Move]:
    world = settling.world
    for ref in sorted(ref for ref in settling.plans if ref.api_kind == ArgoCDInstance.api_kind()):
        with suppress(Blocked):  # Its plan tells of that.
            own = world.resource(ArgoCDInstance, ref.name, ref.namespace)
            if own is None or not (channel := completed(own, world).spec.channel):
                continue
            present, target = (
                present_version(own, world.base),
                platform_of(world).instances.version_on(channel),
            )
            if present and str(present) != str(target):
                plan = settling.plans[ref]
                causes = [str(finding) for finding in plan.findings if finding.blocks]
                status = plan.status or {}
                if not causes and status.get("version") != str(target):
                    causes = status.get("heldBack") or ["its settings cannot be checked yet"]
                yield Move(ref, channel, str(present), str(target or ""), causes)
