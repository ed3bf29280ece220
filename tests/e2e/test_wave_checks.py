"""Checks with a real Prometheus, and rollouts that they stop, with real Argo CD and three real clusters."""

import json
import random
import re
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from argosy.core.objects import dig, timestamp
from argosy.core.status import condition_of
from argosy.fleet.components.application_set import application_name
from tests.fleet.components.monitoring import reading_of
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, labelled
from tests.support.instances import instance
from tests.support.prometheus import Prometheus, sample
from tests.support.web import WebServer

pytestmark = pytest.mark.sandbox(clusters=3)

MANUAL = (Path(__file__).parents[2] / "docs/rollouts/checks.md").read_text()
SMOKE_TEST = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[-1]
RINGS = {"canary": "canary", "eu-1": "main", "us-1": "main"}
GOOD, BAD = "1.0.0", "2.0.0"
ERRORS = 'sum by (service) (rate(errors_total{cluster="${cluster.name}", version="%s"}[1m]))'

_random = random.Random(1)
NAMES = sorted(
    {"a", "ab", "a.", ".*", "a|ab", 'a"} or name{x="ab', "a\\", "$1", "${cluster.name}", "\ufffd"}
    | {"".join(_random.choices("ab\"'`\\\n\t #$1{}()[].*+?|^-é", k=4)) for _ in range(30)}
)


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    samples = [sample("name", number, x=name) for number, name in enumerate(NAMES)]
    samples += [sample("load", value, pod=pod) for pod, value in {"a": 1, "b": 5, "c": 3}.items()]
    with Prometheus(tmp_path_factory.mktemp("prometheus"), lambda: samples) as server:
        server.start()
        eventually(lambda: ask(server, "load", min=0).result == "Pass")
        yield server


def ask(server, query, name="a", **fields):
    return reading_of({"prometheus": {"url": server.url, "query": query, **fields}}, name).found


@pytest.mark.parametrize(
    ("query", "fields", "result", "value"),
    [
        ("sum by (pod) (load)", {"max": 5}, "Pass", '5 for {pod="b"} (the worst of 3 series)'),
        ("sum by (pod) (load)", {"max": 4}, "Fail", '5 for {pod="b"} is above 4'),
        ("sum by (pod) (load)", {"min": 2, "max": 9}, "Fail", '1 for {pod="a"} is below 2'),
        ("0.5", {"max": 0.5}, "Pass", "0.5"),
        ("vector(0) / 0", {"max": 1, "onNoData": "Pass"}, "Unknown", "NaN"),
        ("(load - 1) / (load - 1)", {"max": 1}, "Unknown", "NaN"),
        ("(load - 1) / (load - 1)", {"max": 0}, "Fail", "is above 0"),
        ("sum(load * 0) / sum(load * 0) >= 0 or vector(0)", {"max": 1}, "Pass", "0"),
        ("vector(1) / 0", {"max": 1}, "Fail", "+Inf is above 1"),
        ("vector(1) / 0", {"min": 1}, "Unknown", "+Inf"),
        ("absent_metric", {"max": 1}, "Unknown", "no data"),
        ("absent_metric", {"max": 1, "onNoData": "Pass"}, "Pass", "no data"),
        ("absent_metric", {"max": 1, "onNoData": "Fail"}, "Fail", "no data"),
        ("load[1m]", {"max": 9}, "Unknown", "no instant vector"),
        ("load load", {"max": 9, "onNoData": "Pass"}, "Unknown", "HTTP 400, so it may not be valid PromQL"),
    ],
)
def test_every_series_is_judged_and_only_a_number_passes(prometheus, query, fields, result, value):
    found = ask(prometheus, query, **fields)

    assert (found.result, value in found.value) == (result, True), found


@pytest.mark.parametrize(
    "query",
    [
        'name{x="${cluster.name}"}',
        "name{x='${cluster.name}'} # it's ${cluster.labels.none}",
        "name{x=`${cluster.name}`}",
        'name{x=~"${cluster.name}"}',
        "name{x=~ # why\n '${cluster.name}|none'}",
        'name{x=~`${cluster.name}|\\d"`}',
        'name unless name{x!~"${cluster.name}"}',
        'name and on (x) label_replace(vector(1), "x", "${cluster.name}", "", "")',
        'name and on (x, y) label_replace(label_join(name, "y", "", "job"), "y", "", "x", "${cluster.name}")',
    ],
)
def test_a_name_selects_just_its_own_series_in_any_quoting(prometheus, query):
    for number, name in enumerate(NAMES):
        assert ask(prometheus, f"scalar({query}\n)", name, min=0)[:2] == ("Pass", str(number)), name


class Fleet:
    """Each test has its own component. Its workload counts errors, labelled with the version that runs."""

    def __init__(self, sandbox, name, folder):
        self.name, self.hub = name, sandbox.hub
        self.remotes = dict(zip(RINGS, sandbox.remotes, strict=True))
        self.repository = sandbox.repository(name, {"README": name})
        self.running = {}
        self.prometheus = Prometheus(folder, self._samples)
        self.receiver = WebServer()

    def _samples(self):
        for cluster, version in dict(self.running).items():
            errors = time.monotonic() if version == BAD else 0
            yield sample("errors_total", errors, cluster=cluster, version=version, service="web")

    def release(self, version, extra="", **canary):
        settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
        files = {"settings.json": json.dumps(settings | {"data": {"version": version}})}
        self.repository.commit(files | ({"extra.yaml": extra} if extra else {}))
        self.repository.git("tag", version)
        self.apply(version, **canary)

    def apply(self, version, **canary):
        waves = [{"name": "canary", "clusters": labelled(ring="canary"), **canary}, {"name": "rest"}]
        notify = [{"url": self.receiver.url, "events": ["RolledBack"]}]
        self.hub.apply(
            component(
                self.name,
                source={"repoURL": self.repository.url, "targetRevision": version},
                syncPolicy={"retry": {"limit": 1, "backoff": {"duration": "1s"}}},
                rollout={"waves": waves, "onFailure": "Rollback", "notify": notify},
            )
        )

    def checks(self, version):
        """The version in the query keeps a late scrape from showing the one before."""
        query = {"url": self.prometheus.url, "query": ERRORS % version, "max": 0.01}
        return [{"name": "errors", "interval": "1s", "failuresInARow": 2, "prometheus": query}]

    def versions(self):
        for name, remote in self.remotes.items():
            self.running[name] = dig(remote.get("ConfigMap", "settings", self.name), "data", "version") or ""
        return list(self.running.values())

    def stamps(self, *clusters):
        """They change with any write to the workload, and any new spec of its Application."""
        for name in clusters:
            app = self.hub.get("Application", application_name(self.name, name), "argocd")
            settings = self.remotes[name].get("ConfigMap", "settings", self.name)
            yield app["spec"], settings["metadata"]["resourceVersion"]

    def until(self, phase, text=""):
        def message():
            self.versions()
            obj = self.hub.get("FleetComponent", self.name, "argocd")
            assert obj["status"]["observedGeneration"] == obj["metadata"]["generation"]
            said = condition_of(obj, "Ready")["message"]
            assert (obj["status"]["phase"], text in said) == (phase, True), said
            return said

        return eventually(message)

    def run(self, verb, *arguments):
        return self.hub.argosy("fleet", verb, self.name, *arguments, check=verb != "status").stdout


@pytest.fixture(scope="module")
def argocd(sandbox, cluster):
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", scope="Cluster", profile="core"))
    for (name, ring), remote in zip(RINGS.items(), sandbox.remotes, strict=True):
        cluster.apply(bootstrapped(name, "argocd", remote.kubeconfig_text(), ring=ring))
    for name in RINGS:
        cluster.wait_ready("TargetCluster", name, "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")


@pytest.fixture
def fleet(argocd, sandbox, tmp_path):
    fleet = Fleet(sandbox, f"mesh-{len(sandbox.hub.list('FleetComponent', 'argocd'))}", tmp_path)
    with fleet.prometheus, fleet.receiver:
        fleet.release(GOOD)
        fleet.until("Complete", "3 of 3")
        yield fleet


def test_a_healthy_release_that_raises_the_error_rate_is_rolled_back_from_the_canary(fleet):
    fleet.prometheus.start()
    before = list(fleet.stamps("eu-1", "us-1"))

    fleet.release(BAD, checks=fleet.checks(BAD), soak="1h")

    message = fleet.until("RolledBack")
    query = (ERRORS % BAD).replace("${cluster.name}", "canary")
    assert re.search(r'on canary \(check errors failed: [\d.]+ for {service="web"} is above 0.01;', message)
    assert f"query: {query})" in message
    assert fleet.versions() == [GOOD] * 3
    assert list(fleet.stamps("eu-1", "us-1")) == before
    assert re.search(r"errors +canary +canary +Fail +[\d.]+ for {service", fleet.run("status"))
    [check] = json.loads(fleet.run("status", "-o", "json"))["hubs"][0]["components"][0]["checks"]
    assert (check["name"], check["result"], check["clusters"]) == ("errors", "Fail", {"Fail": 1})
    told = json.loads(eventually(lambda: fleet.receiver.asked)[0].body)
    assert (told["event"], told["version"], told["clusters"]) == ("RolledBack", BAD, ["canary"])
    assert f"query: {query}" in told["cause"]
    assert f"argosy fleet retry {fleet.name} -n argocd --revision {told['revision']}" in told["text"]


def test_with_prometheus_away_nothing_advances_and_nothing_rolls_back(fleet, sandbox):
    checks = fleet.checks("1.1.0")
    fleet.release("1.1.0", checks=checks)

    fleet.until("Progressing", f"check errors on canary (no connection to {fleet.prometheus.address})")
    gauge = rf'argosy_fleet_check_clusters{{check="errors",component="{fleet.name}".*"Unknown".*}} 1'
    eventually(lambda: re.search(gauge, sandbox.operator.metrics()))
    # Only now, or a slow sync would run into it.
    fleet.apply("1.1.0", checks=checks, timeout="3s")
    fleet.until("Halted", "check errors was unknown on canary for 3s")
    assert fleet.versions() == ["1.1.0", GOOD, GOOD]

    fleet.apply("1.1.0", checks=checks)
    fleet.prometheus.start()
    fleet.run("retry")

    fleet.until("Complete")
    assert fleet.versions() == ["1.1.0"] * 3
    assert re.search(r'errors +canary +canary +Pass +0 for {service="web"}', fleet.run("status"))


def end_jobs(fleet, *conditions, **status):
    """These clusters run no Pods, so the test writes the status that the Job controller would."""
    now = timestamp(datetime.now(UTC))
    status |= {"startTime": now, "conditions": [{"status": "True", **each} for each in conditions]}
    status |= {"completionTime": now} if "succeeded" in status else {}
    for remote in fleet.remotes.values():
        for job in remote.list("Job", fleet.name):
            if not job["status"]:
                name = job["metadata"]["name"]
                remote.patch("Job", name, fleet.name, patch={"status": status}, subresource="status")


def test_a_smoke_test_job_holds_the_wave_and_its_failure_is_named(fleet, cluster):
    def phase():
        return cluster.get("FleetComponent", fleet.name, "argocd")["status"]["phase"]

    fleet.release("1.1.0", SMOKE_TEST)
    fleet.remotes["canary"].wait_for("Job", "smoke-test", fleet.name)
    fleet.until("Progressing", "canary: a sync is running")
    assert fleet.versions() == ["1.1.0", GOOD, GOOD]

    why = {"reason": "BackoffLimitExceeded", "message": "Job has reached the specified backoff limit"}
    failed = [{"type": "FailureTarget", **why}, {"type": "Failed", **why}]
    eventually(lambda: end_jobs(fleet, *failed, failed=1) or phase() == "RolledBack")
    assert f"failed on canary (SyncFailed: Job smoke-test: {why['message']})" in fleet.until("RolledBack")
    assert fleet.versions() == [GOOD] * 3

    fleet.run("retry")
    passed = [{"type": "SuccessCriteriaMet"}, {"type": "Complete"}]
    eventually(lambda: end_jobs(fleet, *passed, succeeded=1) or phase() == "Complete")
    assert fleet.versions() == ["1.1.0"] * 3
