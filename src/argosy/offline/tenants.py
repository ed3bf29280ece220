"""What the app-of-apps chart would refuse, found before the merge and with file and line."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from argosy.core.findings import did_you_mean, error
from argosy.core.marks import API_VERSION
from argosy.core.objects import Obj, dig
from argosy.files.documents import Document, Problem
from argosy.files.loader import load_files
from argosy.platform.model import TenancyRules
from argosy.tenancy.repository.layout import PLATFORM, TEAMS

_FIELD_FOR = {"ResourceQuota": "spec.quota", "LimitRange": "spec.limits", "RoleBinding": "spec.roles"}


def chart_problems(
    chart: Path,
    cluster: str,
    teams: list[Document],
    named: list[Document],
    others: list[Document],
    within: Path | None,
) -> Iterator[Problem]:
    """`others` are the cluster's documents outside its teams' folder, and `named` those to report on."""
    defaults = next(
        (document.obj for document in load_files([str(chart / "values.yaml")], within).documents), {}
    )
    for root in _roots(named, chart):
        yield from _check_root(root, chart, defaults)
    roots = _roots(others, chart)
    own = (_values(root) for root in roots if str(_values(root).get("cluster")) == cluster)
    values = defaults | next(own, {})
    reserved = [*_listed(values.get("reservedNames")), *map(_name, roots), *_privileged_names(others)]
    for document in teams:
        yield from _check_team_document(document, cluster, _listed(values.get("extraKinds")), reserved)
    yield from _check_reach(teams)


def _roots(documents: list[Document], chart: Path) -> list[Document]:
    return [
        document
        for document in documents
        if _is(document, "XArgoApp")
        and Path(str(dig(document.obj, "spec", "source", "path"))).name == chart.name
    ]


def _check_root(root: Document, chart: Path, defaults: Obj) -> Iterator[Problem]:
    source = root.obj["spec"]["source"]
    cluster = (defaults | _values(root)).get("cluster")
    field = "spec.source.values.cluster"
    if cluster and not (chart / TEAMS / str(cluster)).is_dir():
        known = [folder.name for folder in (chart / TEAMS).glob("*/")]
        remedy = did_you_mean(str(cluster), known, "add the folder, with a file in it")
        yield root.problem(
            error(field, f"the cluster {cluster} has no folder in {chart.name}/{TEAMS}/", remedy)
        )
    elif not cluster and not source.get("valueFiles") and not dig(source, "helm", "parameters"):
        yield root.problem(
            error(field, "is required by the chart", f"name a folder in {chart.name}/{TEAMS}/")
        )


def _privileged_names(documents: list[Document]) -> Iterator[Any]:
    """The chart cannot see the Platform, and knows these only if they were copied to its reservedNames."""
    for platform in (document for document in documents if _is(document, "Platform")):
        yield from (
            dig(app, "name") for app in _listed(dig(platform.obj, "spec", "tenancy", "privilegedApps"))
        )


def _check_team_document(
    document: Document, cluster: str, extra_kinds: list[Any], reserved: list[Any]
) -> Iterator[Problem]:
    kind = document.obj.get("kind")
    if _is(document, "Team"):
        problem = "a team's file cannot hold a Team, which sets that team's limits"
        remedy = f"have the platform team put it in {PLATFORM}/{cluster}/"
        yield document.problem(error("kind", problem, remedy, "Forbidden"))
    elif not (_is(document, "XNamespace") or _is(document, "XArgoApp") or kind in extra_kinds):
        problem = f"a team's file holds only XNamespace and XArgoApp of {API_VERSION}, not {kind or 'this'}"
        yield document.problem(error("kind", problem, _where_it_belongs(document, cluster), "Forbidden"))
    elif kind == "XArgoApp" and _name(document) in reserved:
        problem = f"{_name(document)} is the name of a root app"
        yield document.problem(error("metadata.name", problem, "choose another", "Forbidden"))


def _where_it_belongs(document: Document, cluster: str) -> str:
    platform = f"have the platform team put it in {PLATFORM}/{cluster}/"
    group, kind = str(document.obj.get("apiVersion")).rpartition("/")[0], str(document.obj.get("kind"))
    if field := _FIELD_FOR.get(kind):
        return f"use the XNamespace's {field}, or {platform}"
    if TenancyRules().denies(group, kind):
        return f"{platform}, since by default no team's app may hold this kind either"
    return (
        f"move it to the app's own repository, or if it is cluster-scoped, {platform}; "
        "a Blueprint's kind goes into the chart's extraKinds"
    )


def _check_reach(teams: list[Document]) -> Iterator[Problem]:
    """An app has no owner, so the cluster lets in any whose name fits. A file shows whose it is."""
    namespaces = {_name(document): document for document in teams if _is(document, "XNamespace")}
    owners: dict[str, list[Any]] = defaultdict(list)
    for document in namespaces.values():
        owners[document.file].append(_team(document))
    for app in teams:
        if not (_is(app, "XArgoApp") and app.file in owners):
            continue
        target = namespaces.get(str(dig(app.obj, "spec", "destination", "namespace", default=_name(app))))
        if target is None or _team(target) in owners[app.file]:
            continue
        if _name(app) not in _listed(dig(target.obj, "spec", "apps")):
            problem = f"{_name(target)} belongs to the team {_team(target)}, and this file to another"
            remedy = (
                "deploy to this team's own, or, unless a Team's names forbid it, "
                f'that team must list "{_name(app)}" by name in spec.apps, in {target.file}'
            )
            yield app.problem(error("spec.destination.namespace", problem, remedy, "NotGranted"))


def _is(document: Document, kind: str) -> bool:
    return (document.obj.get("apiVersion"), document.obj.get("kind")) == (API_VERSION, kind)


def _name(document: Document) -> str:
    return str(dig(document.obj, "metadata", "name"))


def _team(document: Document) -> Any:
    return dig(document.obj, "spec", "owner", "team")


def _values(root: Document) -> Obj:
    values = dig(root.obj, "spec", "source", "values")
    return values if isinstance(values, dict) else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
