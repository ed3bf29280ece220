"""Checks the keys of argocd-notifications-cm that Argosy did not write."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from argosy.argocd.versions import NEWEST, Version
from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Finding, Hints, Severity, error, field_name, warning
from argosy.core.objects import Obj, dig, ref_of
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.compatibility import INCOMPATIBLE
from argosy.settings.ledger import holders_in
from argosy.settings.notifications.keys import SERVICE_TYPES, namesakes_of, service_type_of
from argosy.settings.notifications.names import Definitions, Unknown
from argosy.settings.notifications.values import SORTS, Value, is_read, references_in, value_findings
from argosy.settings.yaml_text import read_yaml

# As for envsubst or a vault plugin, which fill it in before Argo CD sees it.
_PLACEHOLDER = re.compile(r"\$\{\w|<[-\w:/#.]{1,300}>")


def file_findings(config_map: Obj, world: World) -> Iterator[Finding]:
    """Only what would stop all notifications is an error, so a ConfigMap that works passes."""
    data, namespace = dig(config_map, "data", default={}), ref_of(config_map).namespace
    version, definitions = ArgoCd(world, namespace).version, Definitions(world, namespace)
    unknown, sorts = Unknown(definitions.names()), Hints(SORTS)
    for key, text in data.items():
        if not is_read(key):
            if meant := sorts.closest(key.partition(".")[0]):
                yield warning(("data", key), "is not read by Argo CD", f'did you mean "{meant}"?')
            continue
        value, findings = _read(key, text, version)
        if value.sort == "service" and _PLACEHOLDER.search(text):
            findings = [replace(finding, severity=Severity.WARNING) for finding in findings]
        yield from findings
        for name, at in references_in(value) if value.shape else ():
            if not definitions.definer(name):
                yield _at_key(key, warning(at, *unknown(name), "ReferenceNotFound"))
        if twin := next((each for each in namesakes_of(key) if each in data), None):
            yield warning(("data", key), f"has the name of {twin}, so Argo CD picks one", "rename one")


def outage_in(world: World, namespace: str) -> Finding | None:
    """A shared reading. Says so if a key of someone else's keeps Argo CD from sending anything."""
    config_map = world.get(CONFIG_MAP.ref(NOTIFICATIONS_CM, namespace))
    held = {slot.key for slot in holders_in(NOTIFICATIONS_CM, config_map)}
    foreign = {key: text for key, text in dig(config_map, "data", default={}).items() if key not in held}
    if foreign and (fault := next(faults(foreign, ArgoCd(world, namespace).version), None)):
        cause = f"{NOTIFICATIONS_CM} has a fault: {fault.path[1]} {fault.problem}"
        return warning("", f"no notification is sent, as {cause}", fault.remedy, "NotificationsBroken")
    return None


def faults(data: Mapping[str, str], version: Version | None) -> Iterator[Finding]:
    for key in filter(is_read, sorted(data)):
        yield from (each for each in _read(key, data[key], version)[1] if each.severity is Severity.ERROR)


def _read(key: str, text: str, version: Version | None) -> tuple[Value, list[Finding]]:
    try:
        value = Value(key, read_yaml(text), ())
    except ValueError as fault:
        problem, _, remedy = str(fault).partition("; ")
        return Value(key, None, ()), [error(("data", key), problem, remedy)]
    findings = list(value_findings(value, version))
    if version and version.series > NEWEST:  # It may know types and functions that Argosy does not.
        findings = [replace(finding, severity=Severity.WARNING) for finding in findings]
    if (since := SERVICE_TYPES.get(service_type_of(key))) and version and version < since:
        problem = f"needs Argo CD {since.short}, so {version} loads no notification settings"
        findings.append(error("", problem, "upgrade Argo CD, or remove it", INCOMPATIBLE))
    return value, [_at_key(key, finding) for finding in findings]


def _at_key(key: str, finding: Finding) -> Finding:
    inner = f"at {field_name(finding.path)}: " if finding.path else ""
    return replace(finding, path=("data", key), problem=inner + finding.problem)
