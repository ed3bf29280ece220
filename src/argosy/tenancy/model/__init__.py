"""XNamespace and XArgoApp, which are all that a team writes, and the Team that bounds them."""

from argosy.tenancy.model.app import (
    APPLICATION_SETTINGS,
    OUTCOME_REASONS,
    Destination,
    XArgoApp,
    XArgoAppSpec,
    XArgoAppStatus,
)
from argosy.tenancy.model.common import MAX_GROUPS, DeletionPolicy
from argosy.tenancy.model.guardrails import Limits, NetworkPolicies, Quota
from argosy.tenancy.model.marks import ADOPTED, EMAIL, GOVERNED_BY, GRANTED_TO, SYSTEM_OWNER, TEAM
from argosy.tenancy.model.namespace import XNamespace, XNamespaceSpec, XNamespaceStatus
from argosy.tenancy.model.team import Budget, Team, TeamSpec, TeamStatus

__all__ = [
    "ADOPTED",
    "APPLICATION_SETTINGS",
    "EMAIL",
    "GOVERNED_BY",
    "GRANTED_TO",
    "MAX_GROUPS",
    "OUTCOME_REASONS",
    "SYSTEM_OWNER",
    "TEAM",
    "Budget",
    "DeletionPolicy",
    "Destination",
    "Limits",
    "NetworkPolicies",
    "Quota",
    "Team",
    "TeamSpec",
    "TeamStatus",
    "XArgoApp",
    "XArgoAppSpec",
    "XArgoAppStatus",
    "XNamespace",
    "XNamespaceSpec",
    "XNamespaceStatus",
]
