"""What a reconcile does next, given how each write went. tests/e2e shows how writes really go."""

import pytest

from argosy.core.apikinds import APPLICATION, CONFIG_MAP, ROLE_BINDING
from argosy.core.findings import Blocked, conflict, waiting
from argosy.core.objects import ApiKind
from argosy.core.plan import Child, Edit, Event, Patch, Plan
from argosy.engine.apply import Change, Outdated
from argosy.engine.inventory import Inventory
from argosy.engine.reconcile import Result, carry_out, stall_events
from argosy.engine.refusals import explain
from argosy.kube.errors import ApiError, Unreachable
from tests.support.coroutines import run_now

OWNER = ApiKind("argosy.dev/v1", "FleetComponent").ref("mesh", "argocd")
HALTED = Event("RolloutHalted", "It failed on canary")
REFUSED = ApiError(422, {"message": "denied by a policy"})
TAKEN = Blocked(conflict("", "is someone else's", "rename it"))


class Script:
    """Every write changes something, unless its object's name is given another ending."""

    def __init__(self, **endings):
        self.tried = []
        self._endings = endings

    async def _write(self, ref, *_, **__):
        self.tried.append(ref.name)
        if isinstance(ending := self._endings.get(ref.name, Change(True)), Exception):
            raise ending
        return ending

    def child(self, step, *_, **__):
        return self._write(step.ref)

    patch = edit = child
    prune = delete = _write

    def explain(self, failed, verb, ref):
        return explain(failed, verb, ref, None)


def child(name, **options):
    return Child(CONFIG_MAP.new(name, "argocd"), **options)


def ref(name):
    return CONFIG_MAP.ref(name, "argocd")


def everything():
    return Plan(
        objects=[child("state"), child("role", independent=True), child("last")],
        patches=[Patch(CONFIG_MAP.new("shared", "argocd"))],
        edits=[Edit(APPLICATION.ref("app", "argocd"), {})],
        remove=[ROLE_BINDING.ref("withdrawn", "argocd")],
        delete=[APPLICATION.ref("leaver", "argocd")],
        events=[HALTED],
    )


@pytest.mark.parametrize(
    ("endings", "tried", "complete"),
    [
        ({}, "state role last shared app withdrawn leaver", True),
        ({"state": TAKEN}, "state withdrawn", False),
        ({"role": REFUSED}, "state role last shared app withdrawn leaver", True),
        ({"role": Outdated()}, "state role last shared app withdrawn leaver", True),
        ({"role": Unreachable("no answer")}, "state role last shared app withdrawn leaver", True),
        ({"shared": REFUSED}, "state role last shared app withdrawn", False),
        ({"withdrawn": Outdated()}, "state role last shared app withdrawn", False),
    ],
)
def test_a_failure_stops_what_relies_on_it_and_never_a_withdrawal(endings, tried, complete):
    script, result = Script(**endings), Result()

    assert run_now(carry_out(everything(), OWNER, script, result)) == complete
    assert script.tried == tried.split()
    assert [failure.ref.name for failure in result.failures] == list(endings)


@pytest.mark.parametrize(
    ("ending", "retry", "transient"),
    [
        (TAKEN, False, False),
        (REFUSED, True, False),
        (ApiError(429, {}), True, True),
        (Outdated(), True, True),
    ],
)
def test_only_what_no_watch_would_tell_of_is_retried(ending, retry, transient):
    run_now(carry_out(everything(), OWNER, Script(role=ending), result := Result()))

    assert [(failure.retry, failure.transient) for failure in result.failures] == [(retry, transient)]


def test_a_steps_events_are_kept_when_a_later_write_meets_a_conflict():
    with pytest.raises(Outdated):
        run_now(carry_out(everything(), OWNER, Script(app=Outdated()), result := Result()))

    assert result.events == [HALTED]


def test_a_step_that_was_not_stored_has_no_events():
    run_now(carry_out(everything(), OWNER, Script(state=REFUSED), refused := Result()))
    run_now(
        carry_out(Plan([child("state")], events=[HALTED]), OWNER, Script(state=Change()), same := Result())
    )

    assert (refused.writes, refused.events) == (1, [])
    assert (same.writes, same.events) == (0, [])


def test_what_is_no_longer_planned_is_pruned_unless_it_is_kept():
    held = Inventory((ref("state"), ref("old"), ref("kept")), patched=(ref("shared"), ref("former")))
    plan = everything()
    plan.keep = [ref("kept")]

    assert held.without(plan) == Inventory((ref("old"),), (ref("former"),))
    assert not Inventory((ref("state"),)).without(plan)


def test_an_object_under_another_version_of_its_api_is_the_same_child():
    old, new = (ApiKind(f"example.com/{version}", "Thing").ref("a") for version in ("v1beta1", "v1"))

    assert not Inventory((old,)).without(Plan([Child(new.api_kind.new("a"))]))
    assert Inventory((new,)).of_those([old, new]).children == (new,)


def test_the_inventory_takes_the_order_of_a_whole_plan_and_not_of_a_blocked_one():
    stored = Inventory((ref("a"), ref("b")))
    whole, blocked = Plan([child("b"), child("a")]), Plan([child("b")], findings=[waiting("", "x", "y")])

    assert stored.after(whole).children == (ref("b"), ref("a"))
    assert stored.after(blocked).children == (ref("a"), ref("b"))
    assert stored.of_those([ref("stray"), ref("b")]).children == (ref("b"), ref("stray"))


def test_a_stall_is_an_event_when_it_begins_changes_or_ends():
    def stalled(message):
        return {"status": {"conditions": [{"type": "Stalled", "reason": "Refused", "message": message}]}}

    assert stall_events({}, stalled("a")) == [Event("Refused", "a", warning=True)]
    assert stall_events(stalled("a"), stalled("a")) == stall_events({}, {}) == []
    assert stall_events(stalled("a"), stalled("b")) == [Event("Refused", "b", warning=True)]
    assert [event.reason for event in stall_events(stalled("a"), {})] == ["Recovered"]


@pytest.mark.parametrize("name", ["state", "withdrawn"])
@pytest.mark.parametrize("ending", [REFUSED, TAKEN, Outdated()])
def test_an_optional_child_holds_up_nothing(name, ending):
    script = Script(**{name: ending})

    assert run_now(carry_out(everything(), OWNER, script, Result(), is_optional=lambda ref: ref.name == name))
    assert script.tried[-1] == "leaver"
