"""`status.inventory`: what Argosy holds for a resource, in the order in which it was made."""

from dataclasses import dataclass
from typing import Self

from argosy.core.objects import ApiKind, Obj, Ref, dig, without_none


def identity_of(ref: Ref) -> tuple[str, str, str, str]:
    """The same for one object under each version of its API."""
    return (ref.api_kind.group, ref.api_kind.kind, ref.namespace, ref.name)


@dataclass(frozen=True)
class Inventory:
    children: tuple[Ref, ...] = ()
    patched: tuple[Ref, ...] = ()

    @classmethod
    def of(cls, resource: Obj) -> Self:
        entries = dig(resource, "status", "inventory", default=())
        return cls(
            tuple(_ref(entry) for entry in entries if not entry.get("patch")),
            tuple(_ref(entry) for entry in entries if entry.get("patch")),
        )

    def __or__(self, other: Self) -> "Inventory":
        return Inventory(
            tuple(dict.fromkeys(self.children + other.children)),
            tuple(dict.fromkeys(self.patched + other.patched)),
        )

    def dump(self) -> list[Obj]:
        return [*map(_entry, self.children), *({**_entry(ref), "patch": True} for ref in self.patched)]


def _ref(entry: Obj) -> Ref:
    return ApiKind(entry["apiVersion"], entry["kind"]).ref(entry["name"], entry.get("namespace"))


def _entry(ref: Ref) -> Obj:
    api_version, kind = ref.api_kind
    return without_none(
        {"apiVersion": api_version, "kind": kind, "namespace": ref.namespace or None, "name": ref.name}
    )
