"""From what a user types to a kind that the cluster serves for Argosy, and to one resource of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from argosy.api.errors import Ambiguous, NotFound
from argosy.core.apikinds import RECORDS
from argosy.core.findings import did_you_mean
from argosy.core.marks import API_VERSION, CATEGORY
from argosy.core.objects import Api, ApiKind, Obj, dig, ref_of
from argosy.core.text import some
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError

_DISCOVERY = ",".join(
    f"application/json;g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList"
    for version in ("v2", "v2beta1")
)
_TEAM = ApiKind(API_VERSION, "Team")


class ServedKind(NamedTuple):
    api_kind: ApiKind
    plural: str
    namespaced: bool
    short_names: tuple[str, ...] = ()

    def is_called(self, word: str) -> bool:
        """By any name that kubectl takes."""
        name, _, group = word.lower().partition(".")
        names = (self.api_kind.kind.lower(), self.plural, *self.short_names)
        return name in names and group in ("", self.api_kind.group)


async def served_kinds(client: Client) -> list[ServedKind]:
    """Argosy's own kinds and those that Blueprints define, from discovery, which every user may read."""
    served = [
        (_served_kind(f"{group['metadata']['name']}/{version['version']}", resource), resource)
        for group in (await client.request("GET", "/apis", accept=_DISCOVERY)).get("items", ())
        for version in group.get("versions", ())[:1]
        for resource in version.get("resources", ())
        if dig(resource, "responseKind", "kind")
    ]
    client.learn({kind.api_kind: Api(kind.plural, kind.namespaced) for kind, _ in served})
    kinds = [kind for kind, resource in served if CATEGORY in resource.get("categories", ())]
    kinds = [kind for kind in kinds if kind.api_kind not in RECORDS]
    if not kinds:
        raise KubeError(f"Argosy is not installed on {client.connection.server}; `argosy install` does that")
    return sorted(kinds)


def _served_kind(api_version: str, resource: Obj) -> ServedKind:
    return ServedKind(
        ApiKind(api_version, resource["responseKind"]["kind"]),
        resource["resource"],
        resource["scope"] == "Namespaced",
        tuple(resource.get("shortNames", ())),
    )


def kind_called(word: str, kinds: Sequence[ServedKind]) -> ServedKind:
    found = [kind for kind in kinds if kind.is_called(word)]
    # Blueprints could define a Team before Argosy had one, and commands that name theirs keep working.
    found = [kind for kind in found if kind.api_kind != _TEAM] or found
    if len(found) > 1:
        choices = " or ".join(f"{kind.plural}.{kind.api_kind.group}" for kind in found)
        raise KubeError(f'"{word}" names several kinds; write {choices}')
    if not found:
        names = [kind.api_kind.kind for kind in kinds]
        remedy = did_you_mean(word, names, f"use one of {', '.join(names)}")
        raise KubeError(f'"{word}" is not a kind of Argosy; {remedy}')
    return found[0]


async def find(client: Client, api_kind: ApiKind, name: str, namespace: str | None) -> Obj:
    """The resource that a command means. Without a namespace, `choose` picks among all of that name."""
    api = await client.api(api_kind)
    scope = await readable_scope(client, api_kind, namespace) if api and api.namespaced else ""
    # Someone may have rights on this one resource alone.
    with asking_for_the_namespace(guessed=bool(scope) and namespace is None):
        if api and scope is not None and (obj := await client.get(api_kind.ref(name, scope))):
            return obj
    try:
        others = await client.list(api_kind, scope or None)
    except ApiError as refusal:
        if refusal.code != 403:
            raise
        others = []
    if namesakes := {ref_of(obj).namespace: obj for obj in others if ref_of(obj).name == name}:
        return namesakes[choose(name, list(namesakes), client.connection.namespace)]
    listing = f"`argosy status {api_kind.kind}` lists those that exist"
    remedy = did_you_mean(name, (ref_of(obj).name for obj in others), listing)
    raise NotFound(f'there is no {api_kind.kind} "{name}"{f" in {scope}" if scope else ""}; {remedy}')


def choose(name: str, namespaces: Sequence[str], own: str) -> str:
    """Of the namespaces that have a resource of this name: the context's own, or else the only one."""
    if own in namespaces:
        return own
    if len(namespaces) > 1:
        raise Ambiguous(f"{name} is in {some(sorted(namespaces))}; choose one with -n")
    return namespaces[0]


async def readable_scope(client: Client, api_kind: ApiKind, namespace: str | None) -> str | None:
    """The namespace to look in. If none is given: all or, for someone who may not list all, the context's."""
    if namespace is None:
        try:
            await client.request("GET", await client.path(api_kind), params={"limit": "1"})
        except ApiError as refusal:
            if refusal.code != 403:
                raise
            return client.connection.namespace
    return namespace


@contextmanager
def asking_for_the_namespace(*, guessed: bool) -> Iterator[None]:
    """Someone whose rights lie in another namespace than the context's learns what to do."""
    try:
        yield
    except ApiError as refusal:
        if guessed and refusal.code == 403:
            refusal.args = (f"{refusal}; if it is elsewhere, name its namespace with -n",)
        raise
