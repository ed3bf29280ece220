"""From one of Argo CD's keys to the part of an ArgoCDConfig that writes it."""

from collections.abc import Callable
from typing import Any

from argosy.argocd.customizations import Kinds, split_key
from argosy.argocd.settings_keys import ARGOCD_SECRET, find_setting
from argosy.core.objects import Obj, without_none
from argosy.settings.config.fields import field_of
from argosy.settings.config.values import value_of
from argosy.settings.yaml_text import read_yaml


def spec_for_key(store: str, key: str, text: str) -> Obj | None:
    """A spec that sets just this key, not yet validated. None if no field does, or the value is empty.

    Raises `ValueError("what is wrong; how to fix it")` for text that Argo CD could not read either.
    """
    setting = find_setting(store, key)
    if setting is None or (value := value_of(setting, text)) in (None, ""):
        return None
    if setting.type == "csv":
        return {"rbac": {"csv": text}}
    if split := split_key(key):
        return spec_for_customization(split[1], split[0], value)
    if (path := field_of(store, key)) is None:
        return None
    spec = _READERS[key](_map(value)) if key in _READERS else value
    for step in reversed(path):
        spec = {step: spec}
    return dict(spec)


def spec_for_customization(kinds: Kinds, aspect: str, value: Any) -> Obj | None:
    """None for the aspects of a CustomHealthCheck."""
    if aspect in ("health", "useOpenLibs"):
        return None
    value = read_yaml(value) if isinstance(value, str) else value
    if aspect == "actions":
        value = _renamed(_map(value), "discovery.lua", "discoveryLua")
        if isinstance(value.get("definitions"), list):
            value["definitions"] = [
                _renamed(_map(each), "action.lua", "lua") for each in value["definitions"]
            ]
    return {"resources": {"customizations": [{"group": kinds.group, "kind": kinds.kind, aspect: value}]}}


def secret_ref_of(reference: Any) -> Obj | None:
    """The Secret and key that a value such as `$oidc:secret` or `$oidc.secret` stands for."""
    if not (isinstance(reference, str) and reference.startswith("$")):
        return None
    name, _, key = reference[1:].strip().rpartition(":")
    return {"name": name or ARGOCD_SECRET, "key": key}


def _oidc(config: Obj) -> Obj:
    fields = dict(config)
    if secret := fields.pop("clientSecret", None):
        fields["clientSecretRef"] = secret_ref_of(secret)
        if fields["clientSecretRef"] is None:
            raise ValueError("holds the client secret itself; put it into a Secret, and write $name:key")
    return fields


def _dex(config: Obj) -> Obj:
    own = {name: config.get(name) for name in ("connectors", "staticClients")}
    return without_none(own | {"settings": {key: config[key] for key in config if key not in own} or None})


def _map(value: Any) -> Obj:
    if not isinstance(value, dict):
        raise ValueError("has something else where a YAML map must be; check the dashes and the indentation")
    return value


def _renamed(fields: Obj, old: str, new: str) -> Obj:
    return {new if key == old else key: value for key, value in fields.items()}


_READERS: dict[str, Callable[[Obj], Any]] = {
    "oidc.config": _oidc,
    "dex.config": _dex,
    "extension.config": lambda config: config.get("extensions", config),
}
