"""The way out when an app's object is refused, by its project or for want of a namespace."""

import re

from argosy.core.marks import GROUP
from argosy.platform.model import TenancyRules

_REFUSED_KIND = re.compile(r"resource ([-.a-z0-9]*):(\w+) is not permitted in project")
_MISSING_NAMESPACE = re.compile(r'namespaces "([-a-z0-9]+)" not found')
_RBAC = "rbac.authorization.k8s.io"


def remedy_for(message: str, app: str, rules: TenancyRules) -> str | None:
    """For Argo CD's message on a failed sync. None if it is about something else."""
    if rules.privileged_app(app):
        missing = _MISSING_NAMESPACE.search(message)
        return missing and (
            f"correct the name, or make {missing[1]} with an XNamespace; Argo CD gives up after some tries, "
            f"and then needs a new commit or `argocd app sync {app}`"
        )
    remedies = (_remedy(group, kind, app, rules) for group, kind in _REFUSED_KIND.findall(message))
    return "; ".join(dict.fromkeys(remedies)) or None


def _remedy(group: str, kind: str, app: str, rules: TenancyRules) -> str:
    cluster_scoped = f"leave out the {kind} or have the platform team deploy it, as it is cluster-scoped"
    if group == _RBAC and kind.startswith("Cluster"):
        return cluster_scoped
    if not rules.denies(group, kind, app):
        # The failure may be older than an exception, and Argo CD gives up after some tries.
        again = f"sync again with `argocd app sync {app}`"
        if rules.denies(group, kind):
            return f"the Platform now allows it, so {again}"
        return f"{cluster_scoped}; if it was only among deniedKinds until now, {again}"
    exception = f'have the platform team add "{app}" to exceptApps in the Platform\'s tenancy.deniedKinds'
    if group == _RBAC:
        allows = "which lets whoever can commit to the app bind any role in its namespace"
        return f"leave out the Roles and RoleBindings, or {exception}, {allows}"
    if group == GROUP:
        allows = "which lets the app make Argosy's resources in its namespace"
    elif (group, kind) in (("", "ResourceQuota"), ("", "LimitRange")):
        allows = "which lets the app overwrite its namespace's limits"
    else:
        allows = "which lets the app hold all that the entry covers"
    return f"leave out the {kind}, or {exception}, {allows}"
