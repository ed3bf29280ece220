"""The Platform: the platform team's rules, in one place."""

from argosy.core.globs import matches as matches
from argosy.platform.model.delivery import DeliveryChart
from argosy.platform.model.guardrails import EgressRule, HardLimits
from argosy.platform.model.instances import InstanceRules
from argosy.platform.model.platform import (
    PLATFORM_NAME,
    PLATFORM_REF,
    OutboundRules,
    Platform,
    PlatformSpec,
    instance_namespace,
    platform_of,
)
from argosy.platform.model.tenancy import (
    ROLE_SPELLINGS,
    ContainerDefaults,
    DeniedKind,
    GroupKind,
    PrivilegedApp,
    Size,
    TeamRole,
    TenancyRules,
)

__all__ = [
    "PLATFORM_NAME",
    "PLATFORM_REF",
    "ROLE_SPELLINGS",
    "ContainerDefaults",
    "DeliveryChart",
    "DeniedKind",
    "EgressRule",
    "GroupKind",
    "HardLimits",
    "InstanceRules",
    "OutboundRules",
    "Platform",
    "PlatformSpec",
    "PrivilegedApp",
    "Size",
    "TeamRole",
    "TenancyRules",
    "instance_namespace",
    "platform_of",
]
