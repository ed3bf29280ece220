"""Checks the Platform's `defaults`, by planning a team's instance that sets nothing."""

from collections.abc import Iterator
from dataclasses import replace

from argosy.core.findings import Blocked, Finding, Severity
from argosy.core.snapshot import Snapshot
from argosy.instances.channels import NOT_FOUND
from argosy.instances.kinds import INSTANCE
from argosy.instances.model.inheritance import parse_defaults
from argosy.platform.model import PLATFORM_NAME, InstanceRules, Platform

_AT = ("spec", "instances", "defaults")
_SEVERITIES = {
    NOT_FOUND: Severity.ERROR,  # The channel would be in this very object.
    "DependencyMissing": Severity.WARNING,  # Each instance may give a location of its own.
}


def check_defaults(rules: InstanceRules) -> Iterator[Finding]:
    try:
        parse_defaults(rules.defaults)
    except Blocked as invalid:
        yield from (replace(finding, path=(*_AT, *finding.path)) for finding in invalid.findings)
        return
    platform = Platform.api_kind().new(PLATFORM_NAME, spec={"instances": rules.dump()})
    plain = INSTANCE.api_kind.new("argocd", "a-team")
    for finding in INSTANCE.plan(plain, Snapshot([platform, plain])).findings:
        if (path := finding.path[1:]) != ("version",) or "version" in rules.defaults:
            severity = _SEVERITIES.get(finding.reason, finding.severity)
            yield replace(finding, severity=severity, path=(*_AT, *path))
