"""One look at all that a component follows. It gives every result or none."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from argosy.argocd.follow import Follow, parts_of
from argosy.argocd.remotes.remote import Refusal, Remote, registered_fields, remote_for, with_template
from argosy.argocd.repository_urls import normalized
from argosy.argocd.sources import checked_repo_url
from argosy.core.apikinds import APP_PROJECT
from argosy.core.effects import Effect, EffectError
from argosy.core.fields import seconds_of
from argosy.core.objects import dig
from argosy.core.world import World
from argosy.fleet.components.follow.references import Reference
from argosy.fleet.components.follow.state import Result
from argosy.fleet.components.tenants.model import Tenant
from argosy.platform.model import platform_of

if TYPE_CHECKING:
    from argosy.fleet.components.follow.resolver import Resolver

MAX_REFERENCES = 50
_ROUNDS = 4
_NO_URL = "that is not a repository's URL; write it like https://host/path, without credentials"


class Target(NamedTuple):
    """A repository. It is asked once, so that all its references are from the same moment."""

    remote: Remote
    references: tuple[Reference, ...]


class Sighting(NamedTuple):
    results: dict[Reference, Result]
    paths_problem: str = ""


@dataclass(frozen=True)
class LookUp(Effect[Sighting]):
    targets: tuple[Target, ...]
    paths: tuple[str, ...]
    interval: int
    asked: str
    """A hash of the spec's content, so that an edit looks anew: it may have come with a commit."""
    _resolvers: list["Resolver"] = field(default_factory=list, compare=False, repr=False)

    time_limit: ClassVar[float] = 120
    concurrency: ClassVar[int] = 32

    @property
    def period(self) -> float:
        return self.interval

    async def run(self) -> Sighting:
        # It is too slow to load for commands that look nothing up.
        from argosy.fleet.components.follow.resolver import Resolver, refresh_all, sighting_of

        resolvers = self._resolvers
        resolvers[:] = resolvers or [Resolver(*target, self.paths) for target in self.targets]
        # Of two pushes to two repositories, one round could see the second without the first.
        for _ in range(_ROUNDS):
            if not await refresh_all(resolvers) or len(resolvers) == 1:
                return sighting_of(resolvers)
        raise EffectError("the repositories keep changing while they are read")


def look_up_for(
    references: list[Reference],
    follow: Follow,
    asked: str,
    project: str,
    namespace: str,
    world: World,
    tenant: Tenant | None = None,
) -> LookUp:
    """Raises `EffectError` for what must not or cannot be tried."""
    if len(references) > MAX_REFERENCES:
        problem = f"it follows {len(references)} branches, tags and ranges, and the limit is {MAX_REFERENCES}"
        raise EffectError(f"{problem}; name commits or versions, or share the clusters between components")
    by_repository: dict[tuple[str, bool], list[Reference]] = {}
    for reference in references:
        by_repository.setdefault((normalized(reference.url), bool(reference.chart)), []).append(reference)
    targets = (
        Target(_remote(same[0], project, namespace, world, tenant), (*same,))
        for same in by_repository.values()
    )
    paths = sorted({"/".join(parts_of(path)) for path in follow.paths})
    return LookUp(tuple(targets), tuple(paths), seconds_of(follow.interval), asked)


def _remote(
    reference: Reference, project: str, namespace: str, world: World, tenant: Tenant | None
) -> Remote:
    platform = platform_of(world)
    hosts = tuple(platform.outbound.allowed_hosts) if tenant else platform.allowed_hosts(namespace)
    if tenant and not _is_allowed(reference.url, project, namespace, world):
        raise EffectError(f"{reference}: the app's project does not allow that repository; see the XArgoApp")
    try:
        fields = registered_fields(world, namespace, checked_repo_url(reference.url), project)
        remote = remote_for(world, namespace, with_template(world, namespace, fields), hosts)
    except ValueError:
        raise EffectError(f"{reference}: {_NO_URL}") from None
    except Refusal as refusal:
        raise explained(reference, refusal) from None
    schemes = ("http", "https", "ssh", "git") if reference.in_git else ("http", "https", "oci", "")
    if remote.address.scheme not in schemes or not remote.address.host:
        raise EffectError(f"{reference}: {_NO_URL}")
    return replace(remote, tenant=tenant.app) if tenant else remote


def _is_allowed(url: str, project: str, namespace: str, world: World) -> bool:
    """The credentials are for those who may deploy from there, which a team may have ceased to be."""
    return url in dig(world.get(APP_PROJECT.ref(project, namespace)), "spec", "sourceRepos", default=())


def explained(reference: Reference, failure: EffectError) -> EffectError:
    problem = re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), str(failure))
    return EffectError(
        f"{reference}: {problem}{f'; {failure.remedy}' if isinstance(failure, Refusal) else ''}"
    )
