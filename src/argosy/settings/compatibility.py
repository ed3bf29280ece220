"""Whether the version of Argo CD has what a resource asks for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from argosy.argocd.settings_keys import Setting
from argosy.argocd.versions import Version
from argosy.core.findings import Field, Finding, error, warning
from argosy.core.objects import Obj
from argosy.core.plan import Condition

INCOMPATIBLE = "Incompatible"
MAX_STATUS_KEYS = 200

_USE_REPOSITORY = "use a Repository for each entry"
_SUCCESSORS = {
    "repositories": _USE_REPOSITORY,
    "helm.repositories": _USE_REPOSITORY,
    "repository.credentials": "use a RepositoryCredentials for each entry",
    "server.rbac.log.enforce.enable": "give roles a rule for the resource logs, which 3.0 always demands",
    "kustomize.version.<version>": "use spec.kustomize.versions",
    "server.login.attempts.expiration": "remove it, as nothing replaces it",
    "controller.self.heal.backoff.cooldown.seconds": "remove it, as nothing replaces it",
}


class Need(NamedTuple):
    """A field that only later versions of Argo CD know."""

    field: Field
    since: Version
    remedy: str = "remove it"


def unmet(needs: Iterable[Need], version: Version | None) -> Iterator[Finding]:
    for need in needs:
        if version and version < need.since:
            yield _too_new(need.field, need.since.short, version, need.remedy)


def key_findings(field: Field, setting: Setting, version: Version | None) -> Iterator[Finding]:
    """A dropped key is refused. One that is yet to come is not, so that it can arrive with the upgrade."""
    successor = _SUCCESSORS.get(setting.key)
    if version and setting.is_removed_in(version.release):
        problem = f"Argo CD dropped {setting.key} in {setting.removed}, so {version} ignores it"
        yield error(field, problem, successor or "remove it", INCOMPATIBLE)
    elif version and not setting.exists_in(version.release):
        yield _too_new(field, setting.first_version(version.release), version, "remove it")
    elif successor:
        end = f", and Argo CD {setting.removed} ignores it" if setting.removed else ""
        yield warning(field, f"is deprecated{end}", successor, "Deprecated")


def _too_new(field: Field, since: str, version: Version, remedy: str) -> Finding:
    problem = f"needs Argo CD {since}, so {version} ignores it"
    return warning(field, problem, f"upgrade Argo CD, or {remedy}", INCOMPATIBLE)


def compatible_condition(findings: Iterable[Finding], version: Version | None) -> Condition:
    if version is None:
        message = "No Argo CD image in this namespace has a version for its tag"
        return Condition("Compatible", None, "VersionUnknown", message)
    if faults := [str(finding) for finding in findings if finding.reason == INCOMPATIBLE]:
        return Condition("Compatible", False, INCOMPATIBLE, "\n".join(faults))
    return Condition("Compatible", True, "Compatible", f"Argo CD {version} has all that is used")


def settings_status(version: Version | None, keys: Iterable[str]) -> Obj:
    listed = sorted(set(keys))[:MAX_STATUS_KEYS]
    return {"argocdVersion": version and str(version), "keys": listed or None}
