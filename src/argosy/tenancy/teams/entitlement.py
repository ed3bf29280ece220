"""What a blocked or paused resource may keep. Its file cannot be trusted to say whose it is."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from argosy.core.apikinds import NAMESPACE
from argosy.core.findings import Blocked
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, annotations_of, dig, ref_of
from argosy.core.world import World
from argosy.platform.model import TenancyRules, platform_of
from argosy.tenancy.model import GOVERNED_BY, TEAM, Team, XArgoApp, XNamespace
from argosy.tenancy.roles import GroupsByRole, groups_by_role, joined
from argosy.tenancy.teams.directory import team_named
from argosy.tenancy.teams.membership import Member, written_roles


class Entitlement(NamedTuple):
    rules: TenancyRules
    team: Team | None
    written: tuple[Mapping[str, str], ...] | None
    """The roles of the resource and of its Team. None if one of them is invalid or missing."""

    @classmethod
    def of_namespace(cls, obj: Obj, world: World) -> "Entitlement":
        return cls._of(XNamespace, obj, ref_of(obj).name, world)

    @classmethod
    def of_app(cls, obj: Obj, namespace: str, world: World) -> "Entitlement":
        """`namespace` is where the app deploys now, whatever its file says."""
        is_privileged = platform_of(world).tenancy.privileged_app(ref_of(obj).name)
        return cls._of(XArgoApp, obj, "" if is_privileged else namespace, world)

    @classmethod
    def _of(cls, model: type[Member], obj: Obj, namespace: str, world: World) -> "Entitlement":
        team, written = None, None
        with suppress(Blocked):
            team = team_in(namespace, world)
            own = written_roles(world.parsed(model, obj))
            written = (own, team.spec.roles) if team else (own,)
        return cls(platform_of(world).tenancy, team, written)

    @property
    def suspended(self) -> bool:
        return self.team is not None and self.team.spec.suspended

    def roles(self, held: GroupsByRole) -> GroupsByRole:
        """Those of the held ones that still stand."""
        if self.suspended:
            return {}
        kept = (
            {group: role for group in groups if self._stands(group, role)} for role, groups in held.items()
        )
        return joined(*(groups_by_role(roles, self.rules) for roles in kept))

    def _stands(self, group: str, role: str) -> bool:
        """A group that is given a role unknown to the Platform, perhaps a typo, keeps the one it holds."""
        return self.written is None or any(
            group in roles and self.rules.role_named(roles[group]) in (role, None) for roles in self.written
        )


def team_in(namespace: str, world: World) -> Team | None:
    """The Team for which this namespace was last made. Blocks while that is invalid, or missing."""
    marks = _marks_of(namespace, world) if namespace else {}
    team = team_named(marks[TEAM], world) if TEAM in marks else None
    if team is None and GOVERNED_BY in marks:
        raise Blocked
    return team


def _marks_of(namespace: str, world: World) -> Mapping[str, str]:
    owner = XNamespace.api_kind().ref(namespace)
    on_hub = world.get(NAMESPACE.ref(namespace))
    if is_owned_by(on_hub, owner) or (xnamespace := world.get(owner)) is None:
        return annotations_of(on_hub)
    # On other clusters there is always a Team, and the Applications that deliver it say which.
    for child in world.children(owner):
        if team := annotations_of(child).get(TEAM):
            return {TEAM: team, GOVERNED_BY: team}
    return {TEAM: str(dig(xnamespace, "spec", "owner", "team"))}
