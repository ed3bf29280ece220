"""What `follow` says in status. What only a look-up knows is kept from the last status until the next."""

from collections.abc import Iterator

from argosy.core.findings import Finding, failure, warning
from argosy.core.objects import Obj, dig, without_none
from argosy.core.plan import Plan, Progress
from argosy.core.status import bounded
from argosy.fleet.components.follow.follower import RESOLVING, Follower
from argosy.fleet.components.follow.look_up import MAX_REFERENCES
from argosy.fleet.components.follow.references import Reference
from argosy.fleet.components.follow.state import Result
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.rollout.step import Step

_KEPT = 10
_NONE = Result("")


def add_following(plan: Plan, component: FleetComponent, step: Step) -> None:
    if (follower := step.follower) is None:
        return
    last, outcome = dig(component.status, "follow", default={}), follower.outcome
    problem = outcome.error or (None if outcome.value else last.get("problem"))
    paths_problem = outcome.value.paths_problem if outcome.value else last.get("pathsProblem")
    earlier = {_identity(source): source for source in last.get("sources", ())}
    sources = [_source(follower, reference, earlier) for reference in follower.references[:MAX_REFERENCES]]
    waits_for = follower.memory.waiting and (follower.waits_for or _other_cause(step))
    texts = {"waitsFor": waits_for, "problem": problem, "pathsProblem": paths_problem}
    following = {"sources": sources} | {key: bounded(text, 1000) for key, text in texts.items() if text}
    plan.status = (plan.status or {}) | {"follow": following}
    plan.findings += _findings(problem, paths_problem, blocks_an_edit=follower.is_edited)
    if follower.is_edited:
        plan.progress = Progress("Resolving", RESOLVING)
    plan.gauges += [
        step.inputs.gauge("argosy_fleet_follow_failing", "1 while a look-up fails.", bool(problem)),
        step.inputs.gauge("argosy_fleet_follow_waiting", "1 while a newer result waits.", bool(waits_for)),
    ]


def _other_cause(step: Step) -> str:
    return "a valid RolloutPolicy" if step.policy_fault else "the next look-up that succeeds"


def _findings(problem: str | None, paths_problem: str | None, *, blocks_an_edit: bool) -> Iterator[Finding]:
    if problem:
        yield (failure if blocks_an_edit else warning)("spec.follow", problem, "", "LookUpFailed")
    if paths_problem:
        yield warning("spec.follow.paths", paths_problem, "", "PathsIneffective")


def _identity(source: Obj) -> tuple[object, ...]:
    return source.get("repoURL"), source.get("chart"), source.get("targetRevision")


def _source(follower: Follower, reference: Reference, earlier: dict[tuple[object, ...], Obj]) -> Obj:
    memory, sighting = follower.memory, follower.outcome.value
    has, waits = memory.results.get(reference.key, _NONE), memory.waiting.get(reference.key, _NONE)
    waits = _NONE if waits.resolved == has.resolved else waits
    source = {
        "repoURL": reference.shown_url,
        "chart": reference.chart or None,
        "targetRevision": reference.asked,
    }
    last, newest = earlier.get(_identity(source), {}), waits if waits.resolved else has
    stays = (last.get("waiting") or last.get("resolved")) == newest.resolved
    equivalent = last.get("equivalent", []) if stays else []
    gone = (pin for key in ("resolved", "waiting") if (pin := last.get(key)))
    passed_over = [*last.get("passedOver", ()), *(pin for pin in gone if not follower.reached_the_fleet(pin))]
    seen = sighting.results[reference] if sighting and not follower.is_edited else newest
    if seen.trees and seen.trees == newest.trees:
        equivalent = [*equivalent, seen.resolved]
    else:
        passed_over = [*passed_over, seen.resolved]

    def few(found: list[str]) -> list[str]:
        return [each for each in dict.fromkeys(found) if each not in ("", has.resolved, waits.resolved)][
            -_KEPT:
        ]

    fields = {
        "resolved": has.resolved,
        "tag": has.tag,
        "waiting": waits.resolved,
        "waitingTag": waits.tag,
        "equivalent": few(equivalent),
        "passedOver": few(passed_over),
    }
    return without_none(source) | {key: value for key, value in fields.items() if value}
