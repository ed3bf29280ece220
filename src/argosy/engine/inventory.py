"""`status.inventory`: what Argosy holds for a resource, in the order in which it was made."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from argosy.core.objects import ApiKind, Obj, Ref, dig, without_none
from argosy.core.plan import Plan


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

    def __or__(self, other: "Inventory") -> "Inventory":
        return Inventory(
            tuple(dict.fromkeys(self.children + other.children)),
            tuple(dict.fromkeys(self.patched + other.patched)),
        )

    def __bool__(self) -> bool:
        return bool(self.children or self.patched)

    def after(self, plan: Plan) -> "Inventory":
        """All that may be held once the plan is carried out. A blocked plan is partial, and sets no order."""
        planned = Inventory(tuple(child.ref for child in plan.objects))
        ordered = self | planned if plan.blocked else planned | self
        return ordered | Inventory(patched=tuple(patch.ref for patch in plan.patches))

    def of_those(self, existing: Iterable[Ref]) -> "Inventory":
        """With just these children, each once: those that are listed in their order, and then the others."""
        position = {ref: index for index, ref in enumerate(self.children)}
        by_identity: dict[object, Ref] = {}
        for ref in sorted(existing, key=lambda ref: position.get(ref, len(position))):
            by_identity.setdefault(identity_of(ref), ref)
        return Inventory(tuple(by_identity.values()), self.patched)

    def without(self, plan: Plan) -> "Inventory":
        """What is to be pruned."""
        wanted = {identity_of(ref) for ref in (*(child.ref for child in plan.objects), *plan.keep)}
        patched = {patch.ref for patch in plan.patches}
        return Inventory(
            tuple(ref for ref in self.children if identity_of(ref) not in wanted),
            tuple(ref for ref in self.patched if ref not in patched),
        )

    def within(self, other: "Inventory") -> "Inventory":
        listed = set(map(identity_of, other.children))
        return Inventory(tuple(ref for ref in self.children if identity_of(ref) in listed), self.patched)

    def without_patch(self, released: Ref) -> "Inventory":
        return Inventory(self.children, tuple(ref for ref in self.patched if ref != released))

    def dump(self) -> list[Obj]:
        return [*map(_entry, self.children), *({**_entry(ref), "patch": True} for ref in self.patched)]


def _ref(entry: Obj) -> Ref:
    return ApiKind(entry["apiVersion"], entry["kind"]).ref(entry["name"], entry.get("namespace"))


def _entry(ref: Ref) -> Obj:
    api_version, kind = ref.api_kind
    return without_none(
        {"apiVersion": api_version, "kind": kind, "namespace": ref.namespace or None, "name": ref.name}
    )
