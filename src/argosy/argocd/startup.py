"""Argo CD reads some settings only when it starts. A digest of them on a Pod template restarts it."""

from collections.abc import Mapping

from argosy.argocd.settings_keys import CM, PARAMS_CM, startup_keys_of
from argosy.argocd.workloads import Workload
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.objects import dig, digest
from argosy.core.world import World

STARTUP_DIGEST = "argosy.dev/startup-settings"

Settings = Mapping[str, Mapping[str, str]]
"""The data of ConfigMaps, by their names."""


def live_settings(world: World, namespace: str) -> dict[str, dict[str, str]]:
    """The two ConfigMaps that hold start-up settings."""
    return {
        name: dig(world.get(CONFIG_MAP.ref(name, namespace)), "data", default={}) for name in (CM, PARAMS_CM)
    }


def startup_digest(workload: Workload, settings: Settings) -> str:
    """Changes exactly when a setting changes that this workload reads only once."""
    keys = sorted(startup_keys_of(workload.key))
    return digest([(name, key, settings[name][key]) for name, key in keys if key in settings.get(name, {})])
