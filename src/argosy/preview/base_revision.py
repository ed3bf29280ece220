"""Compares files with those of a git revision. That revision, planned, stands in for the live cluster."""

import builtins
import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from argosy.core.findings import Severity, warning
from argosy.core.objects import Obj, Ref, canonical_json, ref_of
from argosy.core.snapshot import Snapshot
from argosy.files.documents import Document, Loaded, Problem, in_order
from argosy.offline.evaluation import Evaluation, evaluate
from argosy.offline.rendering import rendered
from argosy.offline.settling import Settling
from argosy.offline.workbench import Workbench
from argosy.offline.worlds import worlds_of
from argosy.preview.changes import ACTIONS, Change, compared, deletion, removals
from argosy.preview.offboarding import offboarding_problems
from argosy.preview.result import Comparison
from argosy.preview.stranding import stranding_problems
from argosy.preview.targets import Hub

if TYPE_CHECKING:
    from argosy.preview.moves import Move


class _Settled(Snapshot):
    """All that a cluster would hold once these files were applied."""

    def __init__(self, evaluation: Evaluation, now: datetime) -> None:
        self.written = _written(evaluation)
        super().__init__(
            (evaluation.intake.others | self.written).values(), now=now, apis=evaluation.settling.world.apis
        )
        self._children: dict[Ref, list[Obj]] = defaultdict(list)
        for ref, owned in evaluation.settling.children.items():
            self._children[owned.owner].append(self.written[ref])

    def children(self, owner: Ref) -> builtins.list[Obj]:
        return self._children.get(owner, [])


def compare_with(
    paths: Sequence[str], root: Path, base: Path, namespace: str
) -> tuple[Comparison, list[Hub]]:
    """`root` is the working tree, in which the paths lie, and `base` a folder with the revision's files."""
    counterparts = (base / Path(path).resolve().relative_to(root) for path in paths)
    old = _by_hub([str(path) for path in counterparts if path.exists()], base)
    new = _by_hub([path for path in paths if Path(path).exists()], root)
    if old.keys() != new.keys() and len(old) == len(new) == 1 and "" in old.keys() | new.keys():
        old = dict(zip(new, old.values(), strict=True))
    now, hubs = datetime.now(UTC), []
    plan = partial(evaluate, namespace=namespace, now=now)
    names = sorted(old.keys() | new.keys())
    befores, afters = ({name: plan(side.get(name, Loaded())) for name in names} for side in (old, new))
    known = {_gist(each, base) for before in befores.values() for each in before.problems}
    problems = [each for after in afters.values() for each in after.problems]
    existing = {each for each in problems if _gist(each, root) in known}
    is_whole = all(each in existing for each in problems if _is_unread(each))
    problems += _mended(old.values(), {_gist(each, root) for each in problems}, root, base)
    for name in names:
        before, after = befores[name], afters[name]
        if documents := _with_last_good(new.get(name, Loaded()), before, after, is_whole=is_whole):
            moved = [_in_working_tree(each, root, base) for each in documents]
            after = replace(plan(Loaded(moved)), problems=after.problems)
        hubs.append(_hub(name, before, after, now))
        problems += stranding_problems(hubs[-1].settling)
        gone = [each.ref for each in hubs[-1].changes if each.action == "delete"]
        problems += offboarding_problems(gone, before.settling.world, after.settling.world)
    return Comparison(
        _merged(hubs), in_order(problems), frozenset(existing), list(_moves(hubs)), compared_with="the base"
    ), hubs


def _is_unread(problem: Problem) -> bool:
    """Whether it is an error of a file, in which any resource may then stand."""
    return not problem.resource and problem.severity == "error"


def _mended(old: Iterable[Loaded], remaining: set[Hashable], root: Path, base: Path) -> Iterator[Problem]:
    for problem in (each for world in old for each in world.problems if _is_unread(each)):
        file = _file_in_working_tree(problem.file, root, base)
        if _gist(problem, base) not in remaining and Path(file).exists():
            yield Problem(
                file, 0, warning("", "has an error in the base, so what it holds may show as new", "")
            )


def _with_last_good(
    loaded: Loaded, before: Evaluation, after: Evaluation, *, is_whole: bool
) -> list[Document]:
    """With the base's version of what has an error or cannot be read, or nothing if that changes nothing.

    The hub keeps that version. Without it, a typo in a TargetCluster would read as the loss of workloads.
    """
    had, has = (each.intake.other_documents | each.intake.documents for each in (before, after))
    kept = {
        id(has[ref]): replace(has[ref], obj=had[ref].obj)
        for ref in _refused(after)
        if ref in had and had[ref].obj != has[ref].obj
    }
    missing = [] if is_whole else [document for ref, document in had.items() if ref not in has]
    return [*(kept.get(id(each), each) for each in loaded.documents), *missing] if kept or missing else []


def _refused(evaluation: Evaluation) -> set[Ref]:
    named = {each.resource for each in evaluation.problems if each.finding.severity is Severity.ERROR}
    return {ref for ref in evaluation.intake.resources if str(ref) in named}


def _in_working_tree(document: Document, root: Path, base: Path) -> Document:
    return replace(document, file=_file_in_working_tree(document.file, root, base))


def _file_in_working_tree(file: str, root: Path, base: Path) -> str:
    path = Path(os.path.abspath(file))  # noqa: PTH100 (a link is a file of its own)
    return os.path.relpath(root / path.relative_to(base)) if path.is_relative_to(base) else file


def _by_hub(paths: list[str], repository: Path) -> dict[str, Loaded]:
    worlds: dict[str, Loaded] = {}
    for world in worlds_of(paths, repository) if paths else ():
        name = world.cluster
        while name in worlds:  # Of two tenants repositories in one git repository.
            name += "'"
        worlds[name] = world
    return worlds


def _written(evaluation: Evaluation) -> dict[Ref, Obj]:
    return {
        ref_of(each.obj): each.obj for each in rendered(evaluation.settling)
    } | evaluation.intake.resources


def _hub(name: str, before: Evaluation, after: Evaluation, now: datetime) -> Hub:
    settled, written = _Settled(before, now), _written(after)
    refused = _refused(after)  # What is wrong in one may be a credential.
    gone = [ref for ref in before.intake.resources if ref not in written]

    world = Workbench(settled)
    world.apis = after.settling.world.apis
    for ref, obj in {**after.intake.others, **written, **dict.fromkeys(gone)}.items():
        world.put(ref, obj)
    settling = Settling(world, {**before.settling.kinds, **after.settling.kinds}, (), thorough=True)
    settling.plans = {
        ref: plan for ref, plan in after.settling.plans.items() if not after.settling.is_fold(ref)
    }
    settling.children = after.settling.children

    changes = list(removals(settling))
    for ref in gone:
        changes += deletion(ref, None, settling)
    for ref, obj in written.items():
        if obj != settled.written.get(ref) and ref not in refused:
            owned = settling.children.get(ref)
            changes += compared(ref, owned and owned.owner, settled.written.get(ref), obj)
    for change in changes:
        if change.action == "delete":
            world.put(change.ref, None)
    return Hub(name, after.intake, settling, changes)


def _merged(hubs: list[Hub]) -> list[Change]:
    """A change that several hubs share is told once."""
    merged: dict[Hashable, Change] = {}
    for hub in hubs:
        for change in hub.changes:
            key = (change.action, change.ref, canonical_json([change.before, change.after]))
            known = merged.setdefault(key, change)
            if len(hubs) > 1:
                merged[key] = replace(known, hubs=(*known.hubs, hub.name))
    return sorted(merged.values(), key=lambda change: ACTIONS.index(change.action))


def _moves(hubs: list[Hub]) -> Iterator["Move"]:
    for hub in hubs:
        if any(ref.api_kind.kind == "ArgoCDInstance" for ref in hub.settling.plans):
            from argosy.preview.moves import moves  # Only here: files without instances are quicker.

            yield from moves(hub.settling)


def _gist(problem: Problem, root: Path) -> Hashable:
    """The same in both revisions, wherever the lines have moved."""
    file = Path(problem.file)
    return os.path.relpath(file.parent.resolve() / file.name, root), problem.resource, str(problem.finding)
