"""From a live Application to an XArgoApp that means the same. It is carried over whole or not at all: with
an option missing, Argo CD could render less and prune the rest."""

from typing import Any

from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, IN_CLUSTER_SERVER
from argosy.core.objects import Obj, dig
from argosy.migrate.importing.drafts import Note
from argosy.migrate.importing.fields import Fields
from argosy.platform.model import TenancyRules, matches
from argosy.settings.yaml_text import read_yaml

_HELM_FIELDS = {"valueFiles": "valueFiles", "releaseName": "releaseName", "valuesObject": "values"}
_KNOWN = {"project", "source", "sources", "destination", "syncPolicy", "ignoreDifferences"}
_COSMETIC = {"info", "revisionHistoryLimit"}


def deploys_here(app: Obj) -> bool:
    destination = dig(app, "spec", "destination", default={})
    return bool(destination.get("server", "").rstrip("/") == IN_CLUSTER_SERVER) or (
        destination.get("name") == IN_CLUSTER_NAME
    )


def obstacle(app: Obj, rules: TenancyRules) -> str | None:
    """Why it cannot be a team's app."""
    name, namespace = app["metadata"]["name"], dig(app, "spec", "destination", "namespace")
    if owners := dig(app, "metadata", "ownerReferences"):
        return f"{owners[0]['kind']} {owners[0]['name']} makes it"
    if not deploys_here(app):
        return "it deploys to another cluster"
    if unknown := sorted(app["spec"].keys() - _KNOWN - _COSMETIC):
        return f"an XArgoApp has no {unknown[0]}"
    denied = [kind for kind in rules.denied_kinds if not matches(name, kind.except_apps)]
    for resource in dig(app, "status", "resources", default=[]):
        group, kind = resource.get("group", ""), resource["kind"]
        if resource.get("namespace") != namespace:
            return f"it holds {kind} {resource['name']}, which is outside {namespace}"
        if any(matches(group, [each.group]) and matches(kind, [each.kind]) for each in denied):
            return f"it holds {kind} {resource['name']}, which the Platform's deniedKinds forbid"
    return None


def left_out(app: Obj) -> list[Note]:
    """A note for each key of its spec that `app_spec` does not use."""
    spec = Fields(app["spec"], f"Application {app['metadata']['name']} ")
    spec.explain("", "an XArgoApp has no such field")
    if spec.peek("sources"):
        spec.set_aside("source", "Argo CD ignores it beside sources")
    for source in spec.items("sources") or [spec["source"]]:
        if str(source.peek("repoURL")).startswith("oci://"):
            source.set_aside("chart", "Argo CD ignores it, as the URL names the chart")
        if source.peek("helm.valuesObject") is not None:
            source.set_aside("helm.values", "Argo CD ignores it beside valuesObject")
    if spec.peek("syncPolicy.automated.enabled") is False:
        for switch in ("prune", "selfHeal", "allowEmpty"):
            spec.set_aside(f"syncPolicy.automated.{switch}", "it has no effect without automatic sync")
    spec.settle("project", "source", "sources", "ignoreDifferences")
    spec["destination"].settle("server", "name", "namespace")
    spec["syncPolicy.automated"].settle("enabled", "prune", "selfHeal", "allowEmpty")
    spec["syncPolicy"].settle("syncOptions", "retry", "managedNamespaceMetadata")
    return spec.unread()


def app_spec(app: Obj, project: Obj | None, rules: TenancyRules) -> Obj:
    """Raises `ValueError` if its Helm values cannot be read."""
    spec, name = app["spec"], app["metadata"]["name"]
    namespace = dig(spec, "destination", "namespace")
    if sources := spec.get("sources"):
        # They are used in the order of their names.
        origin = {"sources": {f"source-{n:02}": source_of(each) for n, each in enumerate(sources, 1)}}
    else:
        origin = {"source": source_of(spec.get("source") or {})}
    fields = {
        "roles": _roles(name, project, rules),
        "destination": {} if namespace == name else {"namespace": namespace},
        **origin,
        "syncPolicy": sync_policy_of(spec.get("syncPolicy") or {}),
        "ignoreDifferences": spec.get("ignoreDifferences"),
    }
    return {key: value for key, value in fields.items() if value}


def source_of(source: Obj) -> Obj:
    fields = {key: value for key, value in source.items() if value or key == "plugin"}
    if fields.get("repoURL", "").startswith("oci://"):
        # Argo CD ignores it, as the URL names the chart. An XArgoApp would look for it below that URL.
        fields.pop("chart", None)
    helm = dict(fields.pop("helm", {}))
    if text := helm.pop("values", None):
        helm.setdefault("valuesObject", helm_values(text))
    fields |= {ours: value for theirs, ours in _HELM_FIELDS.items() if (value := helm.pop(theirs, None))}
    if "directory" in fields:
        fields["directory"] = {key: value for key, value in fields["directory"].items() if value}
    return fields | ({"helm": helm} if helm else {})


def helm_values(text: str) -> Any:
    """As Helm reads them: to it, the key `y` without quotes is "true"."""
    return read_yaml(text, keys_as_read=True)


def sync_policy_of(policy: Obj) -> Obj:
    """An Application's defaults are all off, and an XArgoApp's all on."""
    automated = policy.get("automated")
    if automated is None or automated.get("enabled") is False:
        switches = {"enabled": False}
    else:
        switches = {name: False for name in ("prune", "selfHeal") if not automated.get(name)}
        switches |= {"allowEmpty": True} if automated.get("allowEmpty") else {}
    fields = policy | {"automated": switches}
    if retry := fields.get("retry"):
        fields["retry"] = {"limit": 0} | retry
    return {key: value for key, value in fields.items() if value}


def _roles(app: str, project: Obj | None, rules: TenancyRules) -> dict[str, str]:
    """For each group of its project, the widest of the Platform's roles that gives it nothing new."""
    granted: dict[str, str] = {}
    widest_last = sorted(rules.roles.items(), key=lambda pair: len(pair[1].application_actions))
    target = f"{dig(project, 'metadata', 'name')}/{app}"
    for name, role in widest_last:
        for old in dig(project, "spec", "roles", default=[]):
            lines = ([word.strip() for word in line.split(",")] for line in old.get("policies") or ())
            about = [
                w for w in lines if len(w) == 6 and w[2] in ("applications", "*") and matches(target, w[4:5])
            ]
            allowed = [words[3] for words in about] if all(words[5] == "allow" for words in about) else []
            if role.application_actions and all(matches(a, allowed) for a in role.application_actions):
                granted |= {group.strip('"'): name for group in old.get("groups") or ()}
    return granted
