"""XNamespace and XArgoApp: all that a team writes."""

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
from argosy.tenancy.model.marks import ADOPTED, EMAIL, GRANTED_TO, SYSTEM_OWNER, TEAM
from argosy.tenancy.model.namespace import XNamespace, XNamespaceSpec, XNamespaceStatus

__all__ = [
    "ADOPTED",
    "APPLICATION_SETTINGS",
    "EMAIL",
    "GRANTED_TO",
    "MAX_GROUPS",
    "OUTCOME_REASONS",
    "SYSTEM_OWNER",
    "TEAM",
    "DeletionPolicy",
    "Destination",
    "Limits",
    "NetworkPolicies",
    "Quota",
    "XArgoApp",
    "XArgoAppSpec",
    "XArgoAppStatus",
    "XNamespace",
    "XNamespaceSpec",
    "XNamespaceStatus",
]
