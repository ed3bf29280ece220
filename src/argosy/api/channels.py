"""How far the instances on each channel have followed it."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from argosy.api.status import ResourceStatus
from argosy.core.objects import dig
from argosy.platform.model import PLATFORM_REF


class Channel(msgspec.Struct, frozen=True):
    """Each instance is given by its namespace."""

    name: str
    version: str
    """Empty if the Platform has no such channel."""
    running: list[str]
    """Ready, at that version."""
    moving: list[str]
    staying: list[str]
    """Held back, paused or stalled at another version."""


def channels_of(statuses: Sequence[ResourceStatus]) -> list[Channel]:
    """A paused instance does not learn of a new version, so the Platform counts if it is among these."""
    platform = next((each.obj for each in statuses if each.ref == PLATFORM_REF), None)
    followers = defaultdict(list)
    for each in statuses:
        if each.ref.api_kind.kind == "ArgoCDInstance" and (name := dig(each.obj, "status", "channel")):
            followers[name].append(each)
    channels = []
    for name, instances in sorted(followers.items()):
        freshest = max(instances, key=lambda each: each.state in ("Ready", "Reconciling"))
        told = dig(freshest.obj, "status", "channelVersion")
        version = (dig(platform, "spec", "instances", "channels", name) if platform else told) or ""
        channel = Channel(name, version and f"v{version.removeprefix('v')}", [], [], [])
        for each in sorted(instances, key=lambda each: each.ref):
            _group_of(each, channel).append(each.ref.namespace)
        channels.append(channel)
    return channels


def _group_of(instance: ResourceStatus, channel: Channel) -> list[str]:
    if dig(instance.obj, "status", "version") == channel.version:
        return channel.running if instance.state == "Ready" else channel.moving
    is_stuck = instance.state in ("Paused", "Stalled") or dig(instance.obj, "status", "heldBack")
    return channel.staying if is_stuck else channel.moving
