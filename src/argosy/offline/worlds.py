"""Which files belong together. Resources of one world see each other, and can clash; others cannot.

In a tenants repository each cluster is a world: its teams' folder, its platform folder, and the files
that belong to no cluster. Anywhere else, all files are one world.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

from argosy.core.findings import error, warning
from argosy.core.marks import API_VERSION
from argosy.files.documents import Document, Loaded, Problem
from argosy.files.loader import find_files, load_files
from argosy.offline.on_clusters import go_to_clusters
from argosy.offline.tenants import chart_problems
from argosy.tenancy.repository.layout import CHART, PLATFORM, TEAMS

# These decide what a team's file means, so they count even if only that file was named.
_RULE_KINDS = ("Platform", "Blueprint", "Team")


class Part(Enum):
    TEAMS = auto()
    PLATFORM = auto()
    CHART = auto()
    NO_CLUSTER = auto()
    OTHER = auto()


class Cluster(NamedTuple):
    chart: Path
    name: str


def worlds_of(paths: Sequence[str], within: Path | None = None) -> Iterator[Loaded]:
    """The documents of each cluster that the paths describe, with the problems found in reading them."""
    place_of = cache(_place_of)
    places = {file: place_of(os.path.dirname(file)) for file in find_files(paths)}  # noqa: PTH120 (quicker)
    loaded = load_files((file for file, (part, _) in places.items() if part is not Part.CHART), within)
    loaded.problems = [each for each in loaded.problems if each.file in paths or not _is_template(each)]
    loaded.problems += _astray([file for file, (part, _) in places.items() if part is Part.CHART], within)

    def part_of(file: str) -> Part:
        return places.get(file, (Part.OTHER, None))[0]

    documents: dict[Cluster | None, list[Document]] = defaultdict(list)
    for document in loaded.documents:
        if part_of(document.file) is Part.NO_CLUSTER:
            finding = error(
                "", "is in no cluster's folder, so nothing syncs it", f"move it to {TEAMS}/<cluster>/"
            )
            loaded.problems.append(document.problem(finding))
        else:
            documents[places.get(document.file, (Part.OTHER, None))[1]].append(document)
    stray = error(
        "", "holds text that is not a resource", "give it apiVersion, kind and metadata, or remove it"
    )
    loaded.problems += (Problem(*at, stray) for at in loaded.scalars if part_of(at[0]) is Part.TEAMS)
    stream = error("", "holds several JSON objects, which a root app cannot read", "put them in a kind: List")
    synced = (file for file in loaded.json_streams if part_of(file) in (Part.TEAMS, Part.PLATFORM))
    loaded.problems += (Problem(file, 1, stream) for file in synced)

    shared = documents.pop(None, [])
    if not documents:
        yield Loaded(shared, loaded.problems)
    for cluster, own in documents.items():
        assert cluster is not None
        teams = [document for document in own if part_of(document.file) is Part.TEAMS]
        rest = [*shared, *(document for document in own if part_of(document.file) is not Part.TEAMS)]
        unnamed = _unnamed_platform_files(cluster, rest, within)
        problems = chart_problems(cluster.chart, cluster.name, teams, rest, [*rest, *unnamed], within)
        rule_kinds = (*_RULE_KINDS, "RolloutPolicy") if go_to_clusters(teams) else _RULE_KINDS
        rules = [document for document in unnamed if document.obj.get("kind") in rule_kinds]
        yield Loaded([*rules, *rest, *teams], [*loaded.problems, *problems], cluster=cluster.name)


def _astray(chart_files: list[str], within: Path | None) -> Iterator[Problem]:
    """Resources that were put beside the chart's own files, which are not checked."""
    finding = warning("", f"is not below {TEAMS}/, so nothing syncs it", f"move it to {TEAMS}/<cluster>/")
    files = (file for file in chart_files if "templates" not in Path(file).parts)
    for document in load_files(files, within).documents:
        if document.obj.get("apiVersion") == API_VERSION:
            yield document.problem(finding)


def teams_folder_of(folder: Path) -> Path | None:
    """The cluster's folder of teams' files in which this one lies."""
    part, cluster = _place_of(str(folder))
    return cluster.chart / TEAMS / cluster.name if cluster and part is Part.TEAMS else None


def _place_of(folder: str) -> tuple[Part, Cluster | None]:
    path = Path(folder).resolve()
    for above in (*reversed(path.parents), path):
        below = path.relative_to(above).parts
        if _is_chart(above):
            if below[:1] != (TEAMS,):
                return Part.CHART, None
            return (Part.TEAMS, Cluster(above, below[1])) if below[1:] else (Part.NO_CLUSTER, None)
        if below[:1] == (PLATFORM,) and below[1:] and _is_cluster(above, below[1]):
            return Part.PLATFORM, Cluster(above / CHART, below[1])
    return Part.OTHER, None


def _is_cluster(repository: Path, name: str) -> bool:
    """A folder in platform/ may also be a topic that all clusters share."""
    has_teams = (repository / CHART / TEAMS / name).is_dir()
    return _is_chart(repository / CHART) and (
        has_teams or (repository / PLATFORM / name / "root.yaml").is_file()
    )


def _is_chart(folder: Path) -> bool:
    has_chart = os.path.isfile(folder / "Chart.yaml")  # noqa: PTH113 (false where it may not be read)
    return has_chart and (
        (folder / TEAMS).is_dir() or (folder.name == CHART and (folder.parent / PLATFORM).is_dir())
    )


def _is_template(unread: Problem) -> bool:
    """An app's chart may lie beside the resources, and its templates are not YAML yet."""
    folders = (folder for folder in Path(unread.file).absolute().parents if folder.name == "templates")
    is_in_chart = any((folder.parent / "Chart.yaml").is_file() for folder in folders)
    return is_in_chart and "the input" not in unread.finding.problem


def _unnamed_platform_files(cluster: Cluster, named: list[Document], within: Path | None) -> list[Document]:
    folder = cluster.chart.parent / PLATFORM / cluster.name
    if not folder.is_dir():
        return []
    known = {Path(document.file).resolve() for document in named}
    files = find_files([os.path.relpath(folder)])
    return load_files((file for file in files if Path(file).resolve() not in known), within).documents
