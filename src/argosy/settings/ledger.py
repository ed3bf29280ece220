"""The shared objects as they are now, with the record of who wrote which key.

The record is an annotation on each object itself. So it changes in the same write as the keys, and comes
back with them from a backup.
"""

from collections import Counter, UserDict, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from argosy.argocd.customizations import WILDCARD_KEY
from argosy.argocd.settings_keys import ARGOCD_SECRET, CM
from argosy.argocd.workloads import CONFIG_MAPS, NOTIFICATIONS_CM, NOTIFICATIONS_SECRET
from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.marks import ADOPT
from argosy.core.objects import Obj, Ref, annotations_of, canonical_json, dig
from argosy.core.world import World
from argosy.settings.claims import Slot
from argosy.settings.model import SETTINGS_MARK, record_in
from argosy.settings.notifications import keys as notifications
from argosy.settings.yaml_text import read_yaml, write_yaml

# argocd-cm comes last: it refers to the Secret, and its mark tells an instance that all is in place.
_SECRETS = (ARGOCD_SECRET, NOTIFICATIONS_SECRET)
STORES = (*_SECRETS, NOTIFICATIONS_CM, *(name for name in CONFIG_MAPS if name != CM), CM)
_ADDED_UP = {(NOTIFICATIONS_CM, notifications.CONTEXT), (NOTIFICATIONS_CM, notifications.SUBSCRIPTIONS)}


def store_ref(store: str, namespace: str) -> Ref:
    return (SECRET if store in _SECRETS else CONFIG_MAP).ref(store, namespace)


class Holders(UserDict[Slot, str]):
    """Who holds each slot, and the reverse."""

    def __init__(self, holders: Mapping[Slot, str] | None = None) -> None:
        self._slots: dict[str, dict[Slot, None]] = defaultdict(dict)
        self.entries = Counter[Slot]()
        """For each key that is made of entries, how many slots in it are held."""
        super().__init__(holders)

    def __setitem__(self, slot: Slot, member: str) -> None:
        if slot in self.data:
            del self[slot]
        self.data[slot], self._slots[member][slot] = member, None
        if slot.entry:
            self.entries[slot.whole] += 1

    def __delitem__(self, slot: Slot) -> None:
        del self._slots[self.data.pop(slot)][slot]
        if slot.entry:
            self.entries[slot.whole] -= 1

    def slots_of(self, member: str) -> list[Slot]:
        return list(self._slots.get(member, ()))


class Ledger:
    def __init__(self, world: World, namespace: str) -> None:
        self.objects = {store: world.get(store_ref(store, namespace)) for store in STORES}
        self.values: dict[Slot, Any] = {}
        self.holders = Holders()
        self._offline = world.offline
        for store, obj in self.objects.items():
            self.values.update(_values(store, self.data(store)))
            self.holders.update(holders_in(store, obj))
        self._offers = {store: _offers_on(obj) for store, obj in self.objects.items()}

    def data(self, store: str) -> dict[str, str]:
        data: dict[str, str] = dig(self.objects[store], "data", default={})
        return data

    def exists(self, store: str) -> bool:
        return self._offline or self.objects[store] is not None

    def has_record(self, store: str) -> bool:
        return SETTINGS_MARK in annotations_of(self.objects[store])

    def held_by(self, member: str) -> list[Slot]:
        return self.holders.slots_of(member)

    def shows(self, member: str, values: Mapping[Slot, Any]) -> bool:
        """Whether the member holds just these slots, and they have these values."""
        return {slot: self.values.get(slot) for slot in self.held_by(member)} == values

    def is_foreign(self, slot: Slot) -> bool:
        """Whether its key is there, and Argosy did not write it."""
        if slot.key not in self.data(slot.store) or slot in self.holders:
            return False
        return not (slot.entry and self.holders.entries[slot.whole])

    def is_withheld(self, slot: Slot) -> bool:
        """Whether it is foreign, and has not been handed over."""
        offers = self._offers[slot.store]
        return self.is_foreign(slot) and offers != {"true"} and slot.key not in offers

    def offered_keys(self, store: str) -> set[str]:
        return self._offers[store] & self.data(store).keys()


def _offers_on(obj: Obj | None) -> set[str]:
    return set(map(str.strip, annotations_of(obj).get(ADOPT, "").split(",")))


def _values(store: str, data: Mapping[str, str]) -> Iterator[tuple[Slot, Any]]:
    for key, text in data.items():
        if (store, key) == (CM, WILDCARD_KEY):
            yield from entries_in(text).items()
        elif (store, key) in _ADDED_UP:
            entries = notifications.entries_of(key, text)
            yield from ((Slot(store, key, entry), value) for entry, value in entries.items())
        else:
            yield Slot(store, key), text


@lru_cache(maxsize=32)
def entries_in(text: str) -> Mapping[Slot, Any]:
    """The slots in the key that holds all wildcards. None if it is broken: Argo CD sees none then either."""
    with suppress(ValueError):
        entries = msgspec.convert(read_yaml(text), dict[str, dict[str, Any]])
        return {
            Slot(CM, WILDCARD_KEY, entry, field): value
            for entry, fields in entries.items()
            for field, value in fields.items()
        }
    return {}


def holders_in(store: str, obj: Obj | None) -> dict[Slot, str]:
    record = record_in(obj)
    return {Slot(store, *text.split("|", 2)): member for member, texts in record.items() for text in texts}


def record_of(holders: Mapping[Slot, str]) -> str:
    """The annotation, for slots of one object."""
    record = defaultdict(list)
    for slot, member in sorted(holders.items()):
        record[member].append("|".join(filter(None, slot[1:])))
    return canonical_json(record)


def data_of(values: Mapping[Slot, Any]) -> dict[str, str]:
    """The `data`, for slots of one object."""
    entries: dict[str, Obj] = defaultdict(dict)
    for slot, value in values.items():
        if slot.field:
            entries[slot.key].setdefault(slot.entry, {})[slot.field] = value
        elif slot.entry:
            entries[slot.key][slot.entry] = value
    data = {slot.key: value for slot, value in values.items() if not slot.entry}
    for key, each in entries.items():
        data[key] = write_yaml(
            [each[entry] for entry in sorted(each)] if key == notifications.SUBSCRIPTIONS else each
        )
    return dict(sorted(data.items()))
