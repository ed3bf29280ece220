"""Each command that the page offers is one that the real command parses and the rollout's rules accept."""

import shlex
from pathlib import Path

import pytest

from argosy.api.overview import Reading
from argosy.api.status import summarize
from argosy.cli.commands.fleet import command as fleet
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, FLEET_REVISION
from argosy.core.findings import failure
from argosy.core.marks import PAUSED
from argosy.core.plan import Plan
from argosy.ui.commands import Commands
from argosy.ui.content import Content
from tests.fleet.components.monitoring import Monitoring, http_check
from tests.fleet.components.simulation import COMPONENT, Hub, three_clusters, waves
from tests.support.fleet import registered
from tests.ui.scene import resource

HOTFIX = {"name": "cve", "targetRevision": "2.0.0"}


def content_of(hub, **reading):
    others = [obj for kind in (APPLICATION, APPLICATION_SET, FLEET_REVISION) for obj in hub.all(kind)]
    return Content(Reading("hub", hub.all(COMPONENT), others, **reading))


def column_of(hub, **reading):
    return content_of(hub, **reading).document["fleets"][0]["components"][0]


def broken(hub):
    hub.health = lambda cluster, version: "Degraded" if version == "2.0.0" else "Healthy"
    return hub


def released(hub):
    hub.release("2.0.0")
    hub.run(120)
    return hub


def edited(hub, **changes):
    hub.edit(**changes)
    hub.run(120)
    return hub


def ordered(hub, *order):
    hub.order(*order)
    hub.run()
    return hub


def parsed(line):
    program, group, verb, *words = shlex.split(line)
    assert (program, group) == ("argosy", "fleet")
    return verb, fleet.get_command(None, verb).make_context(verb, words).params


def carry_out(hub, line):
    """Raises if the rules refuse it."""
    verb, given = parsed(line)
    named = hub.status["hotfixes"][0]["edition"] if given.get("hotfix") else hub.status["revision"]
    assert (given["component"], given["namespace"], given["revision"]) == ("mesh", "argocd", named)
    assert given.get("context", *given.get("contexts", ())) == "hub"
    options = {
        key: given[key]
        for key in ("wave", "removals", "skip_soak", "undo", "cluster", "hotfix")
        if key in given
    }
    if verb == "hold":
        options["seconds"] = given["duration"] or 0
    if verb != "status":
        hub.order(verb, by="ada", groups=["sre"], **options)


SCENES = {
    "manual": (lambda: released(three_clusters(rollout=waves(rest={"approval": "Manual"}))), ["approve"]),
    "soak": (lambda: released(three_clusters(rollout=waves({"soak": "1h"}))), ["approve"]),
    "too few": (lambda: released(three_clusters(rollout=waves({"minClusters": 2}))), ["status"]),
    "halted": (lambda: released(broken(three_clusters(rollout=waves()))), ["retry", "rollback", "skip"]),
    "undone": (lambda: released(broken(three_clusters(rollout=waves(onFailure="Rollback")))), ["retry"]),
    "failed": (lambda: released(broken(three_clusters())), ["retry", "rollback"]),
    "removals": (lambda: edited(three_clusters(), clusters={"names": ["a"]}), ["approve"]),
    "hotfix": (
        lambda: edited(broken(three_clusters(rollout=waves())), hotfixes=[HOTFIX]),
        ["retry", "rollback"],
    ),
    "hotfix waits": (
        lambda: edited(
            three_clusters(rollout=waves(rest={"approvers": {"groups": ["sre"]}})), hotfixes=[HOTFIX]
        ),
        ["approve"],
    ),
    "held": (lambda: ordered(three_clusters(), "hold", "a", 3600), []),
    "skipped": (lambda: ordered(released(broken(three_clusters(rollout=waves()))), "skip", "a"), ["status"]),
}


@pytest.mark.parametrize("name", SCENES)
def test_each_command_of_a_component_and_of_its_cells_is_accepted(name):
    build, verbs = SCENES[name]
    hub = build()
    own = column_of(hub)["commands"]
    of_cells = [command for _, detail in content_of(hub).details() for command in detail["commands"]]

    assert [parsed(command.line)[0] for command in own] == verbs
    assert own or of_cells
    for command in {*own, *of_cells}:
        carry_out(hub, command.line)


def test_names_stay_words_in_the_shell_and_are_no_options():
    cluster, context = "--undo it's $(exit)", "a; b"
    hub = broken(Hub(registered(cluster)))
    hub.apply(rollout={})
    released(hub)
    [*_, skip] = Commands(context, Path("/my files/config")).for_resource(summarize(hub.component()))

    _, given = parsed(skip.line)
    assert (given["cluster"], given["context"], given["undo"]) == (cluster, context, False)
    assert given["kubeconfig"] == Path("/my files/config")


def test_a_command_in_a_message_is_never_offered():
    plan = Plan(findings=[failure("", "the chart says", "run `kubectl delete namespace shop`", "Failed")])
    commands = Commands("hub").for_resource(summarize(resource("XArgoApp", "shop", plan=plan)))
    assert [command.line for command in commands] == ["argosy status XArgoApp shop --context hub"]


def test_a_paused_component_is_resumed_and_not_steered():
    hub = released(broken(three_clusters(rollout=waves())))
    hub.annotate({PAUSED: "true"})
    hub.run()
    lines = [command.line for command in column_of(hub)["commands"]]
    assert lines == ["argosy resume FleetComponent mesh -n argocd --context hub"]


def test_before_the_applications_are_listed_status_tells_what_failed_and_nothing_is_healthy():
    hub = released(broken(three_clusters(rollout=waves(onFailure="Rollback"))))
    column = column_of(hub, pending=[APPLICATION])

    assert (column["phase"], column["failedOn"], column["running"]) == ("RolledBack", ["a"], "1.0.0")
    assert [wave["state"] for wave in column["waves"]] == ["Failed", "NotReached"]
    assert ([*column["cells"]], column["otherCells"]["state"]) == (["a"], "Loading")


@pytest.mark.parametrize(("result", "number"), [("Pass", 0), ("Fail", 3), ("Unknown", None)])
def test_a_request_is_plotted_by_its_failures_in_a_row(result, number):
    checks = [http_check(interval="10s", failuresInARow=3)]
    hub = three_clusters(rollout=waves({"checks": checks}, {"checks": checks, "approval": "Manual"}))
    Monitoring(hub, lambda _: result)

    ran, ahead = content_of(released(hub)).panel("argocd", "mesh")["checks"]

    assert (ran["result"], ran["max"], [value["number"] for value in ran["values"]]) == (result, 3, [number])
    assert (ahead["wave"], ahead["result"]) == ("rest", "NotRun")
