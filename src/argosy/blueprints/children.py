"""What a Blueprint has made, and whether it is ready."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from argosy.blueprints import health
from argosy.blueprints.model import BLUEPRINT_LABEL, defined_kinds
from argosy.blueprints.revisions import Step
from argosy.blueprints.siblings import visible
from argosy.blueprints.templates import ExpansionError, Scope, holds, render
from argosy.core.apikinds import SECRET
from argosy.core.cel import ABSENT, Budget
from argosy.core.findings import Finding, failure, waiting
from argosy.core.marks import DIGEST, GROUP
from argosy.core.objects import ApiKind, Obj, Ref, annotations_of, is_deleting, labels_of, ref_of
from argosy.core.plan import Child, Progress
from argosy.core.stamping import stamped_child
from argosy.core.text import some
from argosy.core.world import World
from argosy.tenancy.model.travel import carried_by


@dataclass(frozen=True)
class Made:
    owner: Ref
    child: Child
    step: Step
    scope: Scope
    awaits: str = ""
    """While it is pending: what for."""


class Unready(NamedTuple):
    why: str
    failed: bool = False


class Observer:
    """One instance's live children, which are read only if they are asked for."""

    def __init__(self, owner: Ref, world: World) -> None:
        self._owner = owner
        self._world = world
        self._reporting: dict[ApiKind, bool] = {}

    @cached_property
    def owned(self) -> dict[Ref, Obj]:
        """With those that a namespace has on other clusters, as they were last sent."""
        on_hub = self._world.children(self._owner)
        return {ref_of(obj): obj for obj in on_hub} | carried_by(on_hub)

    @cached_property
    def live(self) -> dict[Ref, Obj]:
        """Those that Blueprints have made."""
        return {ref: obj for ref, obj in self.owned.items() if maker_of(obj)}

    def report(self, made: Iterable[Made], pending: Iterable[Made]) -> tuple[list[Finding], Progress | None]:
        unready = [(each.child.ref, state) for each in made if (state := self.unready(each))]
        findings = [failure("", f"{ref} {it.why}", "", "ChildStalled") for ref, it in unready if it.failed]
        reasons = [*(f"{ref} {it.why}" for ref, it in unready), *(each.awaits for each in pending)]
        return findings, Progress("ChildrenNotReady", some(reasons, 3)) if reasons else None

    def unready(self, made: Made, *, as_planned: bool = True) -> Unready | None:
        """Unless `as_planned`, it is judged as it is stored, although the plan would change it."""
        obj = self.live.get(made.child.ref)
        if obj is None or is_deleting(obj):
            return Unready("is being made")
        if (as_planned and not _is_applied(made, obj)) or not health.is_observed(obj):
            return Unready("is being updated")
        step = made.step
        unmet = _unmet(made, obj) if step.ready_when else self._by_default(obj, step.api_kind)
        if _has_failed(made, obj):
            return Unready(f"is stalled: {_message(made, obj) or _own_words(made, obj)}", failed=True)
        if not step.failed_when and (unmet or not step.ready_when) and (why := health.why_stalled(obj)):
            return Unready(f"is stalled: {_message(made, obj) or why}", failed=True)
        if unmet and (message := _message(made, obj)):
            return Unready(f"is not ready: {message}")
        return Unready(unmet) if unmet else None

    def _by_default(self, obj: Obj, api_kind: ApiKind) -> str | None:
        if api_kind not in self._reporting:
            self._reporting[api_kind] = api_kind.group == GROUP or (
                "." in api_kind.group
                and self._world.shared(_defined_api_kinds, "", lambda defined: api_kind in defined)
            )
        return health.why_not_ready(obj, reports=self._reporting[api_kind])


def maker_of(obj: Obj | None) -> str | None:
    return labels_of(obj).get(BLUEPRINT_LABEL)


def made_by(blueprint: str, live: Mapping[Ref, Obj]) -> list[Ref]:
    return [ref for ref, obj in live.items() if maker_of(obj) == blueprint]


def unserved(blueprint: str, made: Iterable[Made], world: World) -> dict[ApiKind, Finding]:
    kinds = dict.fromkeys(each.step.api_kind for each in made)
    remedy = "install its CRD or its Blueprint"
    return {
        kind: waiting("", f"Blueprint {blueprint} makes {' '.join(kind)}, which is not served", remedy)
        for kind in kinds
        if not world.serves(kind)
    }


def _defined_api_kinds(world: World, _namespace: str) -> set[ApiKind]:
    return {each.api_kind for each in defined_kinds(world)}


def _is_applied(made: Made, obj: Obj) -> bool:
    return annotations_of(obj).get(DIGEST) == annotations_of(stamped_child(made.child, made.owner))[DIGEST]


def _scope(made: Made, obj: Obj) -> Scope:
    return Scope({**made.scope.variables, "self": obj}, Budget(made.scope.variables))


def _unmet(made: Made, obj: Obj) -> str | None:
    assert made.step.ready_when
    try:
        if holds(made.step.ready_when, _scope(made, obj)):
            return None
    except ExpansionError as failed:
        if obj.get("status") is None and "self.status" in made.step.ready_when.source:
            return "has no status yet"
        # What failed on a Secret could quote it.
        if made.step.api_kind != SECRET:
            return f"is not ready: {failed}"
    return f"does not meet {made.step.ready_when} yet"


def _has_failed(made: Made, obj: Obj) -> bool:
    with suppress(ExpansionError):
        return made.step.failed_when is not None and holds(made.step.failed_when, _scope(made, visible(obj)))
    return False


def _own_words(made: Made, obj: Obj) -> str:
    return health.message_of(obj) or f"it meets {made.step.failed_when}"


def _message(made: Made, obj: Obj) -> str:
    """Nothing while the fields that it reads are not there."""
    if made.step.message is not None:
        with suppress(ExpansionError):
            message = render(made.step.message, _scope(made, visible(obj)))
            return "" if message is ABSENT else health.brief(message)
    return ""
