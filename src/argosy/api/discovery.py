"""The kinds that a cluster serves for Argosy: its own, and those that Blueprints define."""

from collections.abc import Sequence
from typing import NamedTuple

from argosy.core.crd import CATEGORY
from argosy.core.findings import did_you_mean
from argosy.core.objects import ApiKind, Ref
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

_DISCOVERY = ",".join(
    f"application/json;g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList"
    for version in ("v2", "v2beta1")
)


class ServedKind(NamedTuple):
    api_kind: ApiKind
    plural: str
    namespaced: bool
    short_names: tuple[str, ...] = ()

    def ref(self, name: str, namespace: str) -> Ref:
        return self.api_kind.ref(name, namespace if self.namespaced else None)

    def is_called(self, word: str) -> bool:
        """By any name that kubectl takes."""
        name, _, group = word.lower().partition(".")
        names = (self.api_kind.kind.lower(), self.plural, *self.short_names)
        return name in names and group in ("", self.api_kind.group)


async def served_kinds(client: Client) -> list[ServedKind]:
    """From discovery, which every user may read."""
    kinds = [
        ServedKind(
            ApiKind(f"{group['metadata']['name']}/{version['version']}", resource["responseKind"]["kind"]),
            resource["resource"],
            resource["scope"] == "Namespaced",
            tuple(resource.get("shortNames", ())),
        )
        for group in (await client.request("GET", "/apis", accept=_DISCOVERY)).get("items", ())
        for version in group.get("versions", ())[:1]
        for resource in version.get("resources", ())
        if CATEGORY in resource.get("categories", ())
    ]
    if not kinds:
        raise KubeError(f"Argosy is not installed on {client.connection.server}; `argosy install` does that")
    return sorted(kinds)


def kind_called(word: str, kinds: Sequence[ServedKind]) -> ServedKind:
    found = [kind for kind in kinds if kind.is_called(word)]
    if len(found) > 1:
        choices = " or ".join(f"{kind.plural}.{kind.api_kind.group}" for kind in found)
        raise KubeError(f'"{word}" names several kinds; write {choices}')
    if not found:
        names = [kind.api_kind.kind for kind in kinds]
        remedy = did_you_mean(word, names, f"use one of {', '.join(names)}")
        raise KubeError(f'"{word}" is not a kind of Argosy; {remedy}')
    return found[0]
