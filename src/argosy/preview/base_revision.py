"""Compares files with those of a git revision. That revision, planned, stands in for the live cluster."""

import builtins
import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from argosy.core.findings import Severity
from argosy.core.objects import Obj, Ref, canonical_json, ref_of
from argosy.core.snapshot import Snapshot
from argosy.files.documents import Loaded, Problem, in_order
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
    old = _by_hub([str(path) for path in counterparts if path.exists()])
    new = _by_hub([path for path in paths if Path(path).exists()])
    if old.keys() != new.keys() and len(old) == len(new) == 1 and "" in old.keys() | new.keys():
        old = dict(zip(new, old.values(), strict=True))
    now, hubs, problems, existing = datetime.now(UTC), [], list[Problem](), set[Problem]()
    for name in sorted(old.keys() | new.keys()):
        before, after = (
            evaluate(side.get(name, Loaded()), namespace=namespace, now=now) for side in (old, new)
        )
        known = {_gist(each, base) for each in before.problems}
        problems += after.problems
        existing |= {each for each in after.problems if _gist(each, root) in known}
        # A file that cannot be read any more would be taken for one that was removed.
        is_whole = all(p.resource or p in existing or p.severity != "error" for p in after.problems)
        hubs.append(_hub(name, before, after, now, is_whole=is_whole))
        problems += stranding_problems(hubs[-1].settling)
        gone = [each.ref for each in hubs[-1].changes if each.action == "delete"]
        problems += offboarding_problems(gone, before.settling.world, after.settling.world)
    return Comparison(
        _merged(hubs), in_order(problems), frozenset(existing), list(_moves(hubs)), compared_with="the base"
    ), hubs


def _by_hub(paths: list[str]) -> dict[str, Loaded]:
    worlds: dict[str, Loaded] = {}
    for world in worlds_of(paths) if paths else ():
        name = world.cluster
        while name in worlds:  # Of two tenants repositories in one git repository.
            name += "'"
        worlds[name] = world
    return worlds


def _written(evaluation: Evaluation) -> dict[Ref, Obj]:
    return {
        ref_of(each.obj): each.obj for each in rendered(evaluation.settling)
    } | evaluation.intake.resources


def _hub(name: str, before: Evaluation, after: Evaluation, now: datetime, *, is_whole: bool) -> Hub:
    settled, written = _Settled(before, now), _written(after)
    denied = {each.resource for each in after.problems if each.finding.severity is Severity.ERROR}
    gone = [ref for ref in before.intake.resources if ref not in written and is_whole]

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
        # What is wrong in it may be a credential.
        is_refused = ref in after.intake.resources and str(ref) in denied
        if obj != settled.written.get(ref) and not is_refused:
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
    return os.path.relpath(Path(problem.file).resolve(), root), problem.resource, str(problem.finding)
