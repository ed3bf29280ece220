"""Every key of Argo CD's three settings ConfigMaps, from 2.12 on: its type, versions, default and readers.

The facts are in `settings_keys.json`. Workloads are named as in an ArgoCDInstance: `controller`, `server`,
`repoServer`, `applicationSet`, `dex`, `notifications`, and `commitServer`.
"""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

CM = "argocd-cm"
PARAMS_CM = "argocd-cmd-params-cm"
RBAC_CM = "argocd-rbac-cm"
KNOWN_HOSTS_CM = "argocd-ssh-known-hosts-cm"
TLS_CERTS_CM = "argocd-tls-certs-cm"
GPG_KEYS_CM = "argocd-gpg-keys-cm"
ARGOCD_SECRET = "argocd-secret"

Release = tuple[int, int, int]
ValueType = Literal[
    "string", "bool", "int", "float", "duration", "quantity", "list", "pairs", "yaml", "csv", "lua"
]

_PLACEHOLDER = re.compile(r"<\w+>")


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


class EarlierDefault(msgspec.Struct, frozen=True):
    through: str
    """The last minor version that had it."""
    value: str


class RenamedEnv(msgspec.Struct, frozen=True):
    since: str
    env: Mapping[str, str]


class Setting(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    type: ValueType
    key: str = ""
    """May hold one placeholder, as in `accounts.<name>.enabled`."""
    default: str | None = None
    earlier_default: EarlierDefault | None = None
    since: str = "2.12"
    first_patches: tuple[str, ...] = ()
    """For the minor versions that gained the key only in a patch release."""
    removed: str | None = None
    """The first minor version that ignores the key."""
    values: tuple[str, ...] = ()
    separator: str = ","
    env: Mapping[str, str] = {}
    """The variable in which each workload expects it. They never read the ConfigMap themselves."""
    flags: Mapping[str, str] = {}
    """The flag, if there is one, that overrides that variable."""
    renamed_env: RenamedEnv | None = None
    mounted_by: tuple[str, ...] = ()
    """Workloads that read it from the file /home/argocd/params/profiler.enabled, and notice a change."""
    captured_by: tuple[str, ...] = ()
    """Workloads that read it from the API, but only once."""
    caveat: str | None = None

    @property
    def restarts(self) -> tuple[str, ...]:
        """The workloads that notice a change only when they start."""
        return (*self.env, *self.captured_by)

    def exists_in(self, version: Release) -> bool:
        return not self.is_removed_in(version) and version >= _numbers(self.first_version(version))

    def is_removed_in(self, version: Release) -> bool:
        return self.removed is not None and version >= _numbers(self.removed)

    def first_version(self, near: Release) -> str:
        """The version that brought the key: to the minor version of `near` if a patch did, else at all."""
        minor = max(near[:2], _numbers(self.since))
        patches = (patch for patch in self.first_patches if _numbers(patch)[:2] == minor)
        return next(patches, self.since)

    def env_in(self, version: Release) -> Mapping[str, str]:
        if self.renamed_env and version >= _numbers(self.renamed_env.since):
            return {**self.env, **self.renamed_env.env}
        return self.env

    def default_in(self, version: Release) -> str | None:
        if self.earlier_default and version[:2] <= _numbers(self.earlier_default.through):
            return self.earlier_default.value
        return self.default


@cache
def _all_settings() -> dict[str, dict[str, Setting]]:
    text = files(__package__).joinpath("settings_keys.json").read_bytes()
    return {
        config_map: {key: msgspec.structs.replace(setting, key=key) for key, setting in settings.items()}
        for config_map, settings in msgspec.json.decode(text, type=dict[str, dict[str, Setting]]).items()
    }


def settings_of(config_map: str) -> Mapping[str, Setting]:
    return _all_settings().get(config_map, {})


@cache
def _templates(config_map: str) -> list[tuple[re.Pattern[str], Setting]]:
    """The longest first, so that `accounts.<name>.enabled` is tried before `accounts.<name>`."""
    templates = [setting for key, setting in settings_of(config_map).items() if _PLACEHOLDER.search(key)]
    return [
        (re.compile(".+".join(map(re.escape, _PLACEHOLDER.split(setting.key)))), setting)
        for setting in sorted(templates, key=lambda setting: -len(setting.key))
    ]


def find_setting(config_map: str, key: str) -> Setting | None:
    """What is known of a key as it is written, such as `accounts.alice.enabled`."""
    matches = (setting for pattern, setting in _templates(config_map) if pattern.fullmatch(key))
    return settings_of(config_map).get(key) or next(matches, None)


def variables_of(workload: str, version: Release) -> list[tuple[str, str, str]]:
    """The variable, ConfigMap and key of each setting that a workload's Pod must be given."""
    return sorted(
        (setting.env_in(version)[workload], config_map, key)
        for config_map in (CM, PARAMS_CM)
        for key, setting in settings_of(config_map).items()
        if workload in setting.env and setting.exists_in(version)
    )


def startup_keys_of(workload: str) -> list[tuple[str, str]]:
    """The ConfigMap and key of each setting whose change must restart a workload."""
    return [
        (config_map, key)
        for config_map in (CM, PARAMS_CM)
        for key, setting in settings_of(config_map).items()
        if workload in setting.restarts
    ]
