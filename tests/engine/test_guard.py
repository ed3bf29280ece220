"""No planner, and no stored object, takes the event loop from the others."""

import re
import signal

from structlog.testing import capture_logs

from argosy.argocd.application_status import trim
from argosy.core.apikinds import APPLICATION, ROLE_BINDING
from argosy.core.plan import Plan
from argosy.engine.cache.entry import Entry
from argosy.engine.guard import guarded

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


def test_an_application_that_is_too_deep_to_trim_is_still_cached():
    deep = {}
    for _ in range(600):
        deep = {"a": deep}
    app = APPLICATION.new("deep", "shop", status={"sync": {"comparedTo": {"source": deep}}})
    app["metadata"] |= {"uid": "u", "resourceVersion": "2"}

    assert Entry.of(app, trim).obj() == {key: app[key] for key in ("apiVersion", "kind", "metadata")}
