"""No planner, and no stored object, takes the event loop from the others."""

import asyncio
import re
import signal
import sys
import time
from functools import partial
from traceback import walk_stack

import yaml
from structlog.testing import capture_logs

from argosy.argocd.application_status import trim
from argosy.core.apikinds import APPLICATION, ROLE_BINDING
from argosy.core.cel import Budget, Program
from argosy.core.plan import Plan
from argosy.core.snapshot import Snapshot
from argosy.engine.cache.entry import Entry
from argosy.engine.scheduler import SLICE_SECONDS, Scheduler, _may_stop, own_seconds
from argosy.kinds import CATALOG
from tests.blueprints.builders import EXAMPLES
from tests.support.coroutines import guarded

WITHDRAWN = ROLE_BINDING.ref("argosy-admin", "shop")
PASSWORD = "correct horse"


def endless():
    re.fullmatch(r"(a+)+b", "a" * 100)


def reasons(plan):
    return [finding.reason for finding in plan.findings]


def test_a_plan_that_does_not_end_is_cut_off_even_inside_a_regular_expression():
    plan = guarded(endless, "slow", seconds=0.05)

    assert plan.blocked and reasons(plan) == ["LimitExceeded"]
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_a_planner_that_fails_or_overruns_still_revokes_and_its_error_is_not_quoted():
    for planner, reason in ((lambda: {}[PASSWORD], "InternalError"), (endless, "LimitExceeded")):
        with capture_logs() as logs:
            plan = guarded(planner, "broken", seconds=0.05, instead=lambda: Plan(remove=[WITHDRAWN]))

        assert (plan.remove, reasons(plan)) == ([WITHDRAWN], [reason])
        assert PASSWORD not in repr((logs, plan))


def test_the_loop_and_other_plans_go_on_while_a_tenants_plans_never_end():
    started, ended = [], []

    def hog():
        started.append(True)
        try:
            endless()
        finally:
            ended.append(True)

    def slow():
        while own_seconds() < 5 * SLICE_SECONDS:
            pass
        return Plan(summary="slow")

    async def scene():
        scheduler = Scheduler()
        hogs = [asyncio.create_task(scheduler.plan(hog, "hog", "greedy", seconds=600)) for _ in range(10)]
        await asyncio.sleep(0)
        await scheduler.plan(Plan, "quick", "other")
        assert len(started) <= 2, "the other tenant did not wait for all ten"
        own, _ = await scheduler.plan(lambda: Plan(summary="quick"), "quick", "greedy")
        others, seconds = await scheduler.plan(slow, "slow", "other")
        assert (own.summary, others.summary, len(started), ended) == ("quick", "slow", 10, [])
        assert seconds >= 5 * SLICE_SECONDS

        for task in hogs:
            task.cancel()
        await asyncio.wait(hogs)
        assert len(ended) == 10, "work that nobody waits for is dropped"
        assert (await scheduler.plan(slow, "slow", "greedy"))[0].summary == "slow"

    asyncio.run(scene())


def test_blueprints_that_take_turns_keep_their_own_values_and_budgets():
    program = Program(
        "items.map(item, item * factor).filter(item, item > 0).size() * factor", ("items", "factor")
    )

    def evaluating(factor):
        values = {"items": list(range(200)), "factor": factor}
        until, results = time.thread_time() + 10 * SLICE_SECONDS, set()
        while time.thread_time() < until:
            results.add(program.evaluate(values, Budget(values)))
        return Plan(status={"results": results})

    async def scene():
        scheduler = Scheduler()
        return await asyncio.gather(*(scheduler.plan(partial(evaluating, n), n, str(n)) for n in (1, 2, 3)))

    assert [plan.status["results"] for plan, _ in asyncio.run(scene())] == [{199}, {398}, {597}]


def test_no_plan_is_suspended_inside_the_runtime_of_cel():
    """It keeps a list of its stack frames, and ends the process if they are left out of order."""
    blueprints = [obj for path in EXAMPLES.iterdir() for obj in yaml.safe_load_all(path.read_text())]
    blueprints = [obj for obj in blueprints if obj["kind"] == "Blueprint"]
    (kind,) = (kind for kind in CATALOG.kinds if kind.api_kind.kind == "Blueprint")
    unguarded = set()

    def watch(frame, event, function):
        """The signal may come in any call into C, with the caller's frame on top."""
        if event == "c_call" and "cel_expr_python" in str(function.__module__):
            calls.append(function)
            if all(_may_stop(each) for each, _ in walk_stack(frame)):
                unguarded.add(frame.f_code.co_qualname)

    calls = []
    sys.setprofile(watch)
    try:
        for obj in blueprints:
            first = (obj["spec"].get("resources") or obj["spec"]["patches"])[0]
            written = first.get("template") or first["merge"]
            written.setdefault("metadata", {})["labels"] = {"unseen": "${string(20 + 22)}"}
            assert not kind.plan(obj, Snapshot([obj])).blocked
    finally:
        sys.setprofile(None)

    assert calls
    assert unguarded == set()


def test_an_application_that_is_too_deep_to_trim_is_still_cached():
    deep = {}
    for _ in range(600):
        deep = {"a": deep}
    app = APPLICATION.new("deep", "shop", status={"sync": {"comparedTo": {"source": deep}}})
    app["metadata"] |= {"uid": "u", "resourceVersion": "2"}

    assert Entry.of(app, trim).obj() == {key: app[key] for key in ("apiVersion", "kind", "metadata")}
