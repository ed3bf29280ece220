"""The ArgoCDInstance, and what other areas may know about one."""

from argosy.instances.model.defaults import RESERVED_KEYS, default_settings
from argosy.instances.model.instance import ArgoCDInstance, InstanceSpec
from argosy.instances.model.lookup import holder_in, instance_in, version_of

__all__ = [
    "RESERVED_KEYS",
    "ArgoCDInstance",
    "InstanceSpec",
    "default_settings",
    "holder_in",
    "instance_in",
    "version_of",
]
