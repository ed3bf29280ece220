"""The keys in `extra`. One that has a field is read into that field, and so gets the same checks."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from argosy.argocd.customizations import ASPECTS, ENTRY_FIELDS, WILDCARD_KEY, Kinds, split_key
from argosy.argocd.policy import BUILT_IN_ROLES
from argosy.argocd.settings_keys import CM, PARAMS_CM, RBAC_CM, Setting, find_setting, settings_of
from argosy.argocd.versions import NEWEST, Version
from argosy.core.findings import Blocked, FieldPath, Finding, Hints, did_you_mean, error, warning
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj
from argosy.core.parsing import parse
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim, Slot
from argosy.settings.config.checks import typed_findings
from argosy.settings.config.fields import ELSEWHERE, field_of
from argosy.settings.config.reading import spec_for_customization, spec_for_key
from argosy.settings.config.values import value_of
from argosy.settings.health import script_findings
from argosy.settings.ledger import entries_in
from argosy.settings.model.config import ArgoCDConfigSpec
from argosy.settings.model.health import CustomHealthCheckSpec
from argosy.settings.yaml_text import read_yaml

BLOCKS = {CM: "cm", PARAMS_CM: "params", RBAC_CM: "rbac"}
_BUILT_IN_NAMES = [role.removeprefix("role:") for role in BUILT_IN_ROLES]


def _keys(spec: ArgoCDConfigSpec) -> Iterator[tuple[str, str, str, FieldPath]]:
    extra = spec.extra.dump() if spec.extra else {}
    for store, block in BLOCKS.items():
        for key, text in sorted(extra.get(block, {}).items()):
            yield store, key, text, ("spec", "extra", block, key)


def extra_claims(spec: ArgoCDConfigSpec) -> Iterator[Claim]:
    for store, key, text, source in _keys(spec):
        setting = find_setting(store, key)
        if (store, key) == (CM, WILDCARD_KEY):
            yield from (Claim(slot, value, source) for slot, value in entries_in(text).items())
            continue
        if setting and setting.type == "duration":
            with suppress(ValueError):
                text = value_of(setting, text)
        yield Claim(Slot(store, key), text, source)


def extra_findings(spec: ArgoCDConfigSpec, argocd: ArgoCd) -> Iterator[Finding]:
    for store, key, text, field in _keys(spec):
        if (setting := find_setting(store, key)) is None:
            yield _unknown(store, key, field, argocd.version)
            continue
        try:
            yield from _value_findings(store, key, text, field, spec, argocd)
        except ValueError as fault:
            problem, _, remedy = str(fault).partition("; ")
            yield error(field, problem, remedy)
        yield from _advice(store, key, setting, field)


def _unknown(store: str, key: str, field: FieldPath, version: Version | None) -> Finding:
    if homes := [block for other, block in BLOCKS.items() if find_setting(other, key)]:
        return error(field, f"is not a key of {store}", f"move it to extra.{homes[0]}")
    if key.startswith(f"{WILDCARD_KEY}."):
        aspect = key.split(".")[2]
        remedy = did_you_mean(aspect, ENTRY_FIELDS, f"use one of {', '.join(ENTRY_FIELDS)}, then the kind")
        return error(field, "is no customization, which would make Argo CD drop all of them", remedy)
    remedy = did_you_mean(key, settings_of(store), "remove it")
    if version and version.series > NEWEST:
        return warning(field, f"is not a key of Argo CD {NEWEST.short}, the newest that Argosy knows", remedy)
    return error(field, f"is not a key of {store}", remedy)


def _advice(store: str, key: str, setting: Setting, field: FieldPath) -> Iterator[Finding]:
    if setting.caveat:
        yield warning(field, setting.caveat, "remove it")
    path = field_of(store, key)
    typed = f"spec.{'.'.join(path)}" if path else ELSEWHERE.get(setting.key)
    if typed and not setting.removed:
        yield warning(field, "has a typed counterpart", f"use {typed}", "TypedFieldExists")


def _value_findings(
    store: str, key: str, text: str, field: FieldPath, spec: ArgoCDConfigSpec, argocd: ArgoCd
) -> Iterator[Finding]:
    assert spec.extra
    if key == WILDCARD_KEY:
        yield from _entry_findings(text, field, argocd)
    elif split := split_key(key):
        if key.count("_") > 1:
            raise ValueError(
                "has a second _, which would make Argo CD drop all customizations; write group_Kind"
            )
        if split[0] == "health":
            is_open = spec.extra.cm.get(str(split[1].own_key("useOpenLibs"))) == "true"
            yield from _health_findings(split[1], text, is_open, field, argocd)
    elif key == "policy.default" and ":" not in text and (name := Hints(_BUILT_IN_NAMES).closest(text)):
        raise ValueError(f'is no role; did you mean "role:{name}"?')
    if fragment := spec_for_key(store, key, text):
        if mode := spec.extra.rbac.get("policy.matchMode") or (spec.rbac and spec.rbac.match_mode):
            fragment = deep_merge(fragment, {"rbac": {"matchMode": mode}}) if store == RBAC_CM else fragment
        yield from _fragment_findings(fragment, field, argocd)


def _entry_findings(text: str, field: FieldPath, argocd: ArgoCd) -> Iterator[Finding]:
    try:
        entries = msgspec.convert(read_yaml(text) or {}, dict[str, dict[str, Any]])
    except msgspec.ValidationError:
        raise ValueError("is not a map from group/Kind to customizations; check the indentation") from None
    for entry, fields in entries.items():
        kinds = Kinds.of_entry(entry)
        for name, value in fields.items():
            if name not in ASPECTS:
                raise ValueError(f'{entry} has no field "{name}"; {did_you_mean(name, ASPECTS, "remove it")}')
            yield from _entry_field_findings(kinds, ASPECTS[name], value, fields, field, argocd)


def _entry_field_findings(
    kinds: Kinds, aspect: str, value: Any, fields: Mapping[str, Any], field: FieldPath, argocd: ArgoCd
) -> Iterator[Finding]:
    expected = {"useOpenLibs": bool, "knownTypeFields": list}.get(aspect, str)
    if not isinstance(value, expected):
        remedy = {bool: "write true or false", list: "write a list"}.get(
            expected, "write it as text, after |"
        )
        raise ValueError(f"{ENTRY_FIELDS[aspect]} of {kinds.entry} has the wrong type; {remedy}")
    if aspect == "health":
        yield from _health_findings(
            kinds, str(value), fields.get("health.lua.useOpenLibs") is True, field, argocd
        )
    elif fragment := spec_for_customization(kinds, aspect, value):
        yield from _fragment_findings(fragment, field, argocd)


def _health_findings(
    kinds: Kinds, lua: str, is_open: bool, field: FieldPath, argocd: ArgoCd
) -> list[Finding]:
    try:
        spec = parse(CustomHealthCheckSpec, {**kinds._asdict(), "lua": lua, "useOpenLibs": is_open})
    except Blocked as invalid:
        return [_moved(finding, field) for finding in invalid.findings]
    return [replace(finding, path=field) for finding in script_findings(spec, argocd.world, field)]


def _fragment_findings(fragment: Obj, field: FieldPath, argocd: ArgoCd) -> Iterator[Finding]:
    try:
        spec = parse(ArgoCDConfigSpec, fragment)
    except Blocked as invalid:
        for finding in invalid.findings:
            # `extra` is also the way to a setting inside a value that has no field yet.
            is_new = finding.problem == "is not a known field" and not finding.remedy.startswith("did you")
            moved = _moved(finding, field)
            yield warning(field, moved.problem, "check its spelling") if is_new else moved
    else:
        yield from (_moved(finding, field) for finding in typed_findings(spec, argocd))


def _moved(finding: Finding, field: FieldPath) -> Finding:
    inner = finding.field.removeprefix("spec.")
    return replace(finding, path=field, problem=f"as {inner}: {finding.problem}")
