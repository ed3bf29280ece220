"""A component's history: its revisions, how one differs from the one before, and what a cluster ran."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self

import msgspec

from argosy.api.errors import Ambiguous, NotFound, Refused
from argosy.api.fleet.names import find_component
from argosy.core.apikinds import FLEET_REVISION
from argosy.core.findings import Blocked, did_you_mean, field_name
from argosy.core.objects import Obj, dig, ref_of
from argosy.core.parsing import parse
from argosy.core.text import some
from argosy.fleet.components.history import timeline
from argosy.fleet.components.history.model import (
    ACTION,
    DEPLOYED,
    OUTCOME,
    Entry,
    FleetRevision,
    FleetRevisionSpec,
)
from argosy.fleet.components.history.records import selector_for
from argosy.fleet.components.history.timeline import Stay
from argosy.fleet.components.origins import leaves
from argosy.fleet.components.revisions import names_version, serial_of
from argosy.kube.client import Client
from argosy.kube.errors import NotServed

__all__ = ["Difference", "History", "Stay"]


class Difference(msgspec.Struct, frozen=True):
    """In one field. The side that lacks it is unset: null is a value here."""

    field: str
    before: Any = msgspec.UNSET
    after: Any = msgspec.UNSET


class History:
    def __init__(self, component: Obj, records: Iterable[Obj]) -> None:
        self.ref = ref_of(component)
        self.records = sorted(
            (spec for spec in map(_readable, records) if spec and spec.component == self.ref.name),
            key=lambda spec: (spec.started_at, serial_of(spec.revision)),
        )
        """The oldest first."""
        self._current = dig(component, "status", "revision")

    @classmethod
    async def read(cls, client: Client, component: str, namespace: str | None = None) -> Self:
        obj = await find_component(client, component, namespace)
        ref = ref_of(obj)
        try:
            return cls(obj, await client.list(FLEET_REVISION, ref.namespace, selector_for(ref.name)))
        except NotServed:
            raise Refused(
                "this hub's Argosy keeps no history yet; upgrade it with `argosy install`"
            ) from None

    def is_current(self, record: FleetRevisionSpec) -> bool:
        return record is next((r for r in reversed(self.records) if r.revision == self._current), None)

    def named(self, word: str) -> FleetRevisionSpec:
        """By its name, its serial number, its hash or its version."""
        found = {
            record.revision: record
            for record in self.records
            if word in (record.revision, *record.revision.split("-")) or names_version(word, record.version)
        }
        if len(found) > 1:
            raise Ambiguous(f'"{word}" fits {some(list(found))}; name one of them')
        if not found:
            listing = f"`argosy fleet history {self.ref.name}` lists those that are"
            raise NotFound(f'no revision "{word}" is kept; {listing}')
        return found.popitem()[1]

    def before(self, record: FleetRevisionSpec) -> FleetRevisionSpec | None:
        """The last one before it whose content is kept."""
        earlier = self.records[: self.records.index(record)]
        return next((each for each in reversed(earlier) if content_in(each)), None)

    def differences(self, record: FleetRevisionSpec) -> list[Difference]:
        """From the one before or, if there is none, from nothing."""
        old, new = _fields(self.before(record)), _fields(record)
        return [
            Difference(field, old.get(field, msgspec.UNSET), new.get(field, msgspec.UNSET))
            for field in sorted(old | new if new else ())
            if repr(old.get(field, msgspec.UNSET)) != repr(new.get(field, msgspec.UNSET))
        ]

    def stays_on(self, cluster: str) -> list[Stay]:
        if cluster not in (known := timeline.clusters_in(self.records)):
            remedy = did_you_mean(cluster, known, f"see `argosy fleet status {self.ref.name}`")
            raise NotFound(f'history knows no cluster "{cluster}"; {remedy}')
        return timeline.stays_on(cluster, self.records)


def content_in(record: FleetRevisionSpec) -> Obj:
    """Empty if it was lost."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(record.content, type=dict)
    return {}


def author_of(entry: Entry) -> str:
    return entry.user or (entry.manager and f"field manager {entry.manager}")


def account_of(entry: Entry) -> str:
    """What happened, in one line."""
    clusters, hotfixes = some(entry.clusters), ", ".join(entry.hotfixes)
    if entry.event == ACTION:
        parts = {"wave ": entry.wave, "": clusters, "to ": entry.revision, "hotfix ": hotfixes}
        subject = (f"{label}{value}" for label, value in parts.items() if value)
        return " ".join(filter(None, [entry.action, *subject, entry.message]))
    if entry.event == DEPLOYED:
        return f"{entry.revision}, version {entry.version}{hotfixes and f', with {hotfixes},'} on {clusters}"
    return str(entry.outcome) if entry.event == OUTCOME else entry.message or clusters


def _readable(obj: Obj) -> FleetRevisionSpec | None:
    """The component's status names one that is not."""
    with suppress(Blocked):
        return parse(FleetRevision, obj).spec
    return None


def _fields(record: FleetRevisionSpec | None) -> dict[str, Any]:
    """An override is compared with its namesake, so one that is put in front changes only the order."""
    content = content_in(record) if record else {}
    overrides = {each.pop("name", index): each for index, each in enumerate(content.pop("overrides", ()))}
    fields = {field_name(path): value for path, value in leaves(content) if path}
    for name, override in overrides.items():
        fields |= {field_name(path): value for path, value in leaves(override, ("overrides", name))}
    return fields | ({"overrides": list(overrides)} if overrides else {})
