"""Team: what the platform team gives one team, and where it draws the line."""

from typing import Annotated

from pydantic import AfterValidator, Field

from argosy.argocd.cluster_selector import ClusterSelector
from argosy.core.fields import DnsLabel, DnsName, Email, Line, Quantity, text_type
from argosy.core.model import Model, Resource
from argosy.tenancy.model.common import MAX_GROUPS

MAX_PATTERNS = 200

_name_glob = text_type(r"[-*.a-z0-9]+", 63, "is not a name or a glob; write it like pay-*")


def _within_the_folder(written: str) -> str:
    """As in CODEOWNERS, it may begin with a slash, and end with one to mean a folder."""
    path = written.removeprefix("./").removeprefix("/") + ("*" if written.endswith("/") else "")
    if "\\" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValueError("is not a plain path below a cluster's folder; write payments.yaml or payments/*")
    return path


class Budget(Model):
    """The most that a team's quotas may add up to, on each cluster. What is left out is not limited."""

    cpu: Quantity | None = None
    """The sum of its quotas of CPU requests."""
    memory: Quantity | None = None
    """The sum of its quotas of memory requests."""
    storage: Quantity | None = None
    """The sum of its quotas of storage. A quota that names none counts with the Platform's maxStorage."""
    namespaces: int | None = Field(default=None, ge=0)
    """The number of its namespaces."""


class TeamSpec(Model):
    """A team's names, roles and limits."""

    email: Email | None = None
    """Where to reach the team. Its XNamespaces may then leave out owner.email."""
    roles: dict[str, str] = Field(default={}, max_length=MAX_GROUPS)
    """For each group, its role in all the team's namespaces and on all its apps, beside their own. These
    groups may also read the Team, and its XNamespaces and XArgoApps."""
    names: list[Annotated[str, *_name_glob]] = Field(default=[], max_length=MAX_PATTERNS)
    """The names of its XNamespaces and XArgoApps, and of no one else's. `*` stands for any text. Without
    them, it may use any name that is no other Team's."""
    files: list[Annotated[Line, AfterValidator(_within_the_folder)]] = Field(
        default=[], max_length=MAX_PATTERNS
    )
    """Where in a cluster's folder its resources stand, and no one else's. `*` stands for any text, `/`
    too. `argosy validate` checks it. Without them, it may use any file that is no other Team's."""
    clusters: ClusterSelector | None = None
    """Where it may go besides the hub. Default: nowhere."""
    adopt_namespaces: list[DnsLabel] = Field(default=[], max_length=MAX_PATTERNS)
    """Namespaces that already exist on those clusters, and are handed to it."""
    budget: Budget | None = None
    """The most that its quotas may add up to, on each cluster."""
    rollout_policy: DnsName | None = None
    """One of the platform's RolloutPolicies. It wins over those that its apps name."""
    suspended: bool = False
    """True takes away its roles, stops its apps' syncs and scales its own Argo CD to zero. What else runs,
    stays."""


class Team(Resource):
    """One team: the names that are its own, its shared roles, its clusters and its budget.

    The platform team writes it, and it is optional. An XNamespace names it in owner.team, and an XArgoApp
    belongs to the Team of its namespace.
    """

    spec: TeamSpec = Field(default={}, validate_default=True)
    """What the team has and may do."""


class BudgetUse(Model):
    """What a team's quotas add up to, on each of some clusters."""

    clusters: list[str]
    """Those on which the sums are these. The hub is in-cluster."""
    cpu: str
    """The sum of CPU."""
    memory: str
    """The sum of memory."""
    storage: str
    """The sum of storage."""
    namespaces: int
    """The number of namespaces."""


class Grant(Model):
    """The share of the budget that one namespace has, on each of some clusters."""

    namespace: str
    """Its name."""
    clusters: list[str]
    """Those on which it has this share. The hub is in-cluster."""
    cpu: str
    """Its CPU."""
    memory: str
    """Its memory."""
    storage: str
    """Its storage."""
    awaits: str | None = None
    """While this is more than the namespace holds: the UID and generation of the XNamespace that asked."""
    left_behind: bool | None = None
    """True if no XNamespace asks for it any more, and the Namespace is still there."""


class TeamStatus(Model):
    """What the team has."""

    names: list[str] | None = None
    """Those of spec.names that it holds: all that no other Team had first."""
    namespaces: list[str] | None = None
    """Its XNamespaces."""
    apps: list[str] | None = None
    """Its XArgoApps."""
    used: list[BudgetUse] | None = None
    """How much of its budget it uses. Only with a budget."""
    grants: list[Grant] | None = None
    """The share of each namespace. A quota is written only once it stands here."""
