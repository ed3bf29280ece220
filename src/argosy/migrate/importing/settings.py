"""From the keys of Argo CD's ConfigMaps to an ArgoCDConfig and CustomHealthChecks."""

from collections.abc import Iterator
from typing import Any

import msgspec

from argosy.argocd.customizations import ASPECTS, WILDCARD_KEY, Kinds, split_key
from argosy.argocd.settings_keys import CM, GPG_KEYS_CM, KNOWN_HOSTS_CM, RBAC_CM, TLS_CERTS_CM
from argosy.core.findings import did_you_mean
from argosy.core.names import unique_name
from argosy.core.objects import Obj, dig
from argosy.migrate.importing.drafts import Draft, Entry
from argosy.migrate.importing.harvest import Harvest, Setting, slug
from argosy.migrate.importing.idle_fields import without_idle_fields
from argosy.migrate.importing.secrets import is_secret, replaced
from argosy.settings.config.extra import BLOCKS
from argosy.settings.config.fields import field_of
from argosy.settings.config.rbac import idle_lines
from argosy.settings.config.reading import spec_for_customization, spec_for_key
from argosy.settings.yaml_text import read_yaml, write_yaml

_TRUST = {TLS_CERTS_CM: "tlsCertificates", GPG_KEYS_CM: "gpgKeys"}
_READS_REFERENCES = ("oidc.config", "dex.config", "extension.config")
_SAY_SOMETHING_EMPTY = ("helm.valuesFileSchemes", "server.api.content.types")

Customizations = dict[Kinds, dict[str, tuple[Any, str]]]
"""For some kinds, each aspect's value and the key that it came from."""


def convert_settings(harvest: Harvest) -> None:
    customizations = _take_customizations(harvest)
    for config_map, settings in harvest.settings.items():
        for key, setting in sorted(settings.items()):
            try:
                _convert(harvest, config_map, key, setting)
            except ValueError as broken:
                harvest.lose(setting.source, f"it {broken}")
    if harvest.instance and "resource.exclusions" in harvest.settings[CM]:
        source = harvest.settings[CM]["resource.exclusions"].source
        harvest.config.put("spec.resources.keepDefaultExclusions", False, source)
    for kinds, aspects in sorted(customizations.items()):
        _convert_health(harvest, kinds, aspects)
        _convert_customization(harvest, kinds, aspects)


def _convert(harvest: Harvest, config_map: str, key: str, setting: Setting) -> None:
    text, source = setting
    if not text.strip() and key not in _SAY_SOMETHING_EMPTY:
        harvest.remark(source, "it is empty, which means the same as no key")
    elif config_map in _TRUST:
        harvest.config.put(("spec", _TRUST[config_map], key), text, source)
    elif (config_map, key) == (KNOWN_HOSTS_CM, "ssh_known_hosts"):
        harvest.config.put("spec.sshKnownHosts", text, source)
    elif config_map not in BLOCKS:
        harvest.lose(source, "Argo CD does not read it")
    elif config_map == RBAC_CM and key.endswith(".csv"):
        _convert_key(harvest, config_map, key, _without_idle_lines(harvest, setting), source)
    else:
        heeded = without_idle_fields(harvest, key, setting)
        _convert_key(harvest, config_map, key, _with_references(harvest, key, heeded), source)


def _convert_key(harvest: Harvest, config_map: str, key: str, text: str, source: str) -> None:
    untyped = Entry(("spec", "extra", BLOCKS[config_map], key), text, source)
    path = ("rbac", "csv") if (config_map, key) == (RBAC_CM, "policy.csv") else field_of(config_map, key)
    # The field would add "role:", and so grant what the key never did.
    is_bare_role = key == "policy.default" and not text.startswith(("role:", "proj:"))
    value: Any = spec_for_key(config_map, key, text) if path and not is_bare_role else None
    if path is None or value is None:
        harvest.config.put(untyped.path, text, source)
        return
    for step in path:
        value = value[step]
    harvest.config.put(("spec", *path), value, source, otherwise=untyped)


def _without_idle_lines(harvest: Harvest, policy: Setting) -> str:
    """Argosy refuses a rule that never matches. As a comment it means the same, and the rest comes along."""
    mode = harvest.settings[RBAC_CM].get("policy.matchMode")
    lines = policy.text.split("\n")
    for number, why in idle_lines(policy.text, globs=not mode or mode.text != "regex"):
        lines[number - 1] = f"# {lines[number - 1]}"
        harvest.remark(policy.source, f"line {number} becomes a comment, as it {why}")
    return "\n".join(lines)


def _with_references(harvest: Harvest, key: str, setting: Setting) -> str:
    """In place of secrets, where Argo CD follows a reference."""
    if key not in _READS_REFERENCES:
        return setting.text

    def referred(value: Any, label: str) -> Any:
        def reference(name: str, scalar: Any) -> Any:
            if not is_secret(name, scalar):
                return scalar
            return "${name}:{key}".format(**harvest.hide(f"{label}.{name}", str(scalar), setting.source))

        return replaced(value, reference)

    value = safe = read_yaml(setting.text)
    if isinstance(connectors := dig(value, "connectors"), list):
        safe = value | {"connectors": [referred(each, f"dex.{dig(each, 'id')}") for each in connectors]}
    safe = referred(safe, key.removesuffix(".config"))
    return setting.text if safe == value else write_yaml(safe)


def _take_customizations(harvest: Harvest) -> Customizations:
    """A key of its own wins over the same field in the one key that holds a map, as in Argo CD."""
    settings, found = harvest.settings[CM], Customizations()
    if (legacy := settings.pop(WILDCARD_KEY, None)) is not None:
        for kinds, aspect, value, source in _entries(harvest, legacy):
            found.setdefault(kinds, {})[aspect] = (value, source)
    for key in sorted(settings):
        if key.count("_") < 2 and (split := split_key(key)):
            aspect, kinds = split
            if overridden := found.setdefault(kinds, {}).get(aspect):
                harvest.remark(overridden[1], f"it has no effect beside {settings[key].source}")
            found[kinds][aspect] = settings.pop(key)
    return found


def _entries(harvest: Harvest, legacy: Setting) -> Iterator[tuple[Kinds, str, Any, str]]:
    try:
        entries = msgspec.convert(read_yaml(legacy.text) or {}, dict[str, dict[str, Any] | None])
    except ValueError:
        harvest.lose(legacy.source, "it is not a YAML map from group/Kind to customizations")
        return
    for entry, fields in entries.items():
        for field, value in (fields or {}).items():
            source = f"{legacy.source}[{entry}].{field}"
            if field in ASPECTS:
                yield Kinds.of_entry(entry), ASPECTS[field], value, source
            else:
                harvest.lose(source, f"Argo CD does not know it; {did_you_mean(field, ASPECTS, 'remove it')}")


def _convert_health(harvest: Harvest, kinds: Kinds, aspects: dict[str, tuple[Any, str]]) -> None:
    is_open, flag_source = aspects.pop("useOpenLibs", (None, ""))
    if "health" not in aspects:
        if flag_source:
            harvest.lose(flag_source, "there is no health check for it")
        return
    lua, source = aspects.pop("health")
    spec: Obj = {**({"group": kinds.group} if kinds.group else {}), "kind": kinds.kind, "lua": lua}
    if str(is_open).lower() == "true":
        spec["useOpenLibs"] = True
    name = slug(f"{kinds.kind}-{kinds.group}".replace("*", "any"))
    if not harvest.is_first_named("CustomHealthCheck", name):
        name = unique_name(kinds.kind, kinds.group)
    harvest.others.append(Draft.of("CustomHealthCheck", name, source, spec))


def _convert_customization(harvest: Harvest, kinds: Kinds, aspects: dict[str, tuple[Any, str]]) -> None:
    """One item for each aspect, so that one that is broken takes no other along."""
    for aspect, (value, source) in sorted(aspects.items()):
        try:
            spec = spec_for_customization(kinds, aspect, value) or {}
        except ValueError as broken:
            harvest.lose(source, f"it {broken}")
            continue
        (item,) = spec["resources"]["customizations"]
        harvest.config.append("spec.resources.customizations", item, source)
