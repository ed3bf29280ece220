"""The services, templates and triggers of a namespace, whoever defines them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.findings import Blocked, Hints
from argosy.core.objects import Obj, dig, is_deleting
from argosy.core.world import World
from argosy.instances.model import holder_in
from argosy.platform.model import platform_of
from argosy.settings.claims import Slot
from argosy.settings.ledger import Ledger
from argosy.settings.model import NOBODY, ArgoCDConfig
from argosy.settings.notifications import built_in
from argosy.settings.notifications.keys import DEFAULT_TRIGGERS, Name, name_of
from argosy.settings.settlement import PLATFORM


class Definitions:
    """A shared reading. A resource's names count from when it exists, so two may refer to each other."""

    def __init__(self, world: World, namespace: str) -> None:
        ledger = Ledger(world, namespace)
        self.written = {name for key in ledger.data(NOTIFICATIONS_CM) if (name := name_of(key))}
        self._definers: dict[Name, set[str]] = defaultdict(set)
        for key in ledger.data(NOTIFICATIONS_CM):
            holder = ledger.holders.get(Slot(NOTIFICATIONS_CM, key), NOBODY)
            if (name := name_of(key)) and holder != built_in.BUILT_IN:
                self._definers[name].add(holder)
        for member, spec in _specs(world, namespace):
            for name in declared_in(dig(spec, "notifications")):
                self._definers[name].add(member)

    def definer(self, name: Name, but: str = "") -> str | None:
        """What the resource `but` had defined before its latest change does not count."""
        return min(self._definers.get(name, set()) - {but}, default=None)

    def names(self, but: str = "") -> list[Name]:
        return sorted(name for name in self._definers if self.definer(name, but))


def _specs(world: World, namespace: str) -> Iterator[tuple[str, Obj]]:
    for obj in world.list(ArgoCDConfig.api_kind(), namespace):
        if not is_deleting(obj):
            yield f"{obj['kind']}/{obj['metadata']['name']}", obj.get("spec") or {}
    # Files may leave the instance out.
    if world.offline or holder_in(world, namespace):
        with suppress(Blocked):
            yield PLATFORM, platform_of(world).instances.config


def declared_in(notifications: object) -> Iterator[Name]:
    """It need not be valid: a mistake in it is no mistake of those that refer to it."""
    for sort in ("service", "template", "trigger"):
        if isinstance(defined := dig(notifications, f"{sort}s"), dict):
            yield from (Name(sort, name) for name in defined)
    if dig(notifications, DEFAULT_TRIGGERS):
        yield Name(DEFAULT_TRIGGERS)
    if dig(notifications, "builtIn"):
        yield from built_in.NAMES


class Unknown:
    """Says what is wrong with a name that refers to nothing, and how to fix it."""

    def __init__(self, known: Iterable[Name]) -> None:
        by_sort = defaultdict(list)
        for sort, name in known:
            by_sort[sort].append(name)
        self._hints = {sort: Hints(by_sort[sort]) for sort in ("service", "template", "trigger")}

    def __call__(self, name: Name) -> tuple[str, str]:
        if name.sort == DEFAULT_TRIGGERS:
            return "names no triggers, and there are no default triggers", "add triggers, or defaultTriggers"
        problem = f'there is no {name.sort} "{name.name[:253]}"'
        if name in built_in.NAMES:
            return problem, "define it, or set builtIn: true in an ArgoCDConfig"
        return problem, self._hints[name.sort].remedy(name.name, "define it")
