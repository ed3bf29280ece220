"""Channels in the output of `status` and `diff`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from argosy.core.objects import Obj
from argosy.core.text import counted, printable

if TYPE_CHECKING:  # `diff --base` starts quicker without them.
    from argosy.api.channels import Channel
    from argosy.api.diff import Move

_NAMED = 5


def channel_line(channel: "Channel") -> str:
    total = counted(len(channel.running) + len(channel.moving) + len(channel.staying), "instance")
    ready = f"{len(channel.running):,} of {total} ready at {channel.version}"
    parts = [ready if channel.version else "the Platform no longer has it"]
    for verb, namespaces in (("not yet ready", channel.moving), ("staying behind", channel.staying)):
        more = f" and {len(namespaces) - _NAMED:,} more" if len(namespaces) > _NAMED else ""
        parts += [f"{verb}: {', '.join(namespaces[:_NAMED])}{more}"] if namespaces else []
    return printable(f"Channel {channel.name}: {'; '.join(parts)}")


def move_lines(moves: Sequence["Move"]) -> Iterator[str]:
    """Those that stay come last, where they are seen."""
    for move in sorted(moves, key=lambda move: bool(move.held_back)):
        fate = f"stays at {move.present}" if move.held_back else f"moves from {move.present} to {move.target}"
        yield printable(f"{move.ref}, on the channel {move.channel}, {fate}")
        yield from (f"  {printable(cause)}" for cause in move.held_back)


def move_json(move: "Move") -> Obj:
    return {
        "namespace": move.ref.namespace,
        "name": move.ref.name,
        "channel": move.channel,
        "from": move.present,
        "to": move.target,
        "moves": not move.held_back,
        "heldBack": move.held_back,
    }
