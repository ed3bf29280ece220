"""Windows with real Argo CD, whose controller is the oracle for what a sync window blocks."""

import json
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from argosy.argocd.cluster_secret import cluster_of
from argosy.argocd.settings_keys import CM
from argosy.argocd.workloads import CONTROLLER
from argosy.core.apikinds import APP_PROJECT, APPLICATION, ROLE, ROLE_BINDING, SERVICE_ACCOUNT
from argosy.core.objects import dig, timestamp
from argosy.core.snapshot import Snapshot
from argosy.fleet.components.application_set import application_name
from argosy.fleet.components.model import RolloutPolicy
from argosy.fleet.components.rollout.app_health import INITIATOR
from argosy.fleet.components.rollout.state import after
from argosy.fleet.components.store import state_in
from argosy.fleet.windows.sync_windows import SyncWindows, Target
from tests.support import settings
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, change_window, component, fleet_project, labelled
from tests.support.instances import greeting, instance

pytestmark = pytest.mark.sandbox(clusters=2)

BLOCKED = "blocked by sync window"
ALWAYS = {"kind": "deny", "schedule": "* * * * *", "duration": "1h"}
ALL = {"applications": ["*"]}
GATE = """
apiVersion: v1
kind: Service
metadata: {name: gate, annotations: {argocd.argoproj.io/sync-wave: "-1"}}
spec: {type: LoadBalancer, ports: [{port: 80}]}
"""


@pytest.fixture(scope="module")
def clusters(sandbox, cluster):
    cluster.create_namespace("argocd")
    inherited = [{"projectName": "global", "labelSelector": labelled(inherits="yes")}]
    cluster.apply(instance("argocd", scope="Cluster", profile="core"))
    cluster.apply(settings.config("windows", globalProjects=inherited))
    remotes = dict(zip(("canary", "prod"), sandbox.remotes, strict=True))
    for name, remote in remotes.items():
        cluster.apply(bootstrapped(name, "argocd", remote.kubeconfig_text(), ring=name))
    cluster.wait_for("ConfigMap", CM, "argocd", until=lambda cm: dig(cm, "data", "globalProjects"))
    for name in remotes:
        cluster.wait_ready("TargetCluster", name, "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    return remotes


def project(name, *windows, **labels):
    spec = fleet_project()["spec"] | {"syncWindows": list(windows)}
    return APP_PROJECT.new(name, "argocd", labels=labels, spec=spec)


def server_of(cluster, name):
    secrets = cluster.list("Secret", "argocd", labels={"ring": name})
    return next(cluster_of(secret).server for secret in secrets)


def window_cases(server):
    """Each is the windows of a project. Its Application is `case-N`, and deploys to `shop` on `prod`."""
    now = datetime.now(UTC)
    tokyo, today = now.astimezone(ZoneInfo("Asia/Tokyo")), now.isoweekday() % 7
    other_day, other_date = (today + 3) % 7, now.day % 2 + 1
    hours = {"schedule": f"0 {(now.hour - 1) % 24} * * *", "duration": "4h"}
    tokyo_hours = f"0 {(tokyo.hour - 1) % 24} * * *"
    globs = ["s?op", "s[g-i]op", "s[!g-i]op", "s[xh]op", "s[g-ix]op", "s[xg-i]op", "s[hop", "sho", "!other"]
    globs += ["{web,sh*}", "{web,{a,s}hop}", "shop{,s}", "**p", r"s\hop", r"sh\*", "SHOP", "s[]op", ""]
    schedules = [
        *(f"0 0 {other_date}/2 * {today}", f"0 0 */40 * {today}", f"0 0 */1 * {other_day}"),
        *(f"0 0 ? * {other_day}", f"0 0 {now.day} * {other_day}", f"0 0 *,1 * {other_day}"),
        *(f"0 0 * {now:%b} {now:%a}", f"+0 0 * * {other_day},", f"0 0 * * {other_day}-{other_day}/2"),
        *(
            "0 0 30 2 *",
            "0 0 * * 0-7",
            "0 0 1-31,L * *",
            "@daily",
            "0 0 0 * * *",
            "0 0 * * 6-0",
            "0 0/0 * * *",
        ),
    ]
    selections = [
        {},
        *({"namespaces": [glob]} for glob in globs),
        *({"clusters": [each]} for each in ("prod", server, "https://*", "https://elsewhere")),
        *({"applications": [each], "namespaces": ["shop"]} for each in ("case-*", "other")),
        *(
            {"applications": [each], "namespaces": ["shop"], "andOperator": True}
            for each in ("case-*", "other")
        ),
        {"applications": ["*"], "clusters": ["https://elsewhere"], "andOperator": True},
        {"clusters": [server], "andOperator": True},
        ALL | {"manualSync": True},
    ]
    times = [
        hours,
        {"schedule": tokyo_hours, "duration": "4h"},
        {"schedule": tokyo_hours, "duration": "4h", "timeZone": "Asia/Tokyo"},
        {"schedule": f"CRON_TZ=Asia/Tokyo {tokyo_hours}", "duration": "4h"},
        {"schedule": f"TZ=Asia/Tokyo {tokyo_hours}", "duration": "4h", "timeZone": "Asia/Tokyo"},
        hours | {"timeZone": "Asia/Tokio"},
        *(hours | {"duration": each} for each in ("3.5h", "200m30s", "30m", "0", "-4h", "1d", "4")),
        *({"schedule": each, "duration": "24h"} for each in schedules),
    ]
    allowed, elsewhen = ALL | hours | {"kind": "allow"}, {"schedule": tokyo_hours}
    return [
        *([ALWAYS | selection] for selection in selections),
        *([ALL | each | {"kind": "allow"}] for each in times),
        [ALL | hours | {"kind": "deny"}],
        [ALL | hours | elsewhen | {"kind": "deny"}],
        [ALL | ALWAYS | {"kind": "Deny"}],
        [allowed, allowed | elsewhen],
        [allowed, ALL | ALWAYS],
        [allowed | elsewhen | {"applications": ["other"]}],
        [allowed, ALWAYS | {"schedule": "soon", "applications": ["other"]}],
    ]


def test_argosy_and_argocd_agree_on_what_a_projects_windows_block(sandbox, cluster, clusters):
    server, empty = server_of(cluster, "prod"), sandbox.repository("empty", {"README": "Nothing to deploy"})
    projects = [project(f"case-{n}", *windows) for n, windows in enumerate(window_cases(server))]
    projects += [project("heir", inherits="yes"), project("no-heir", inherits="no")]
    objects = cluster.apply(project("global", ALWAYS | ALL), *projects)
    objects += [cluster.get("ConfigMap", CM, "argocd"), cluster.get("StatefulSet", CONTROLLER.name, "argocd")]
    windows = {each["metadata"]["name"]: each["spec"]["syncWindows"] for each in projects}

    def predicted():
        world = Snapshot(objects)
        return {
            name: not SyncWindows(world, "argocd", name)
            .timetable(Target(name, "prod", server, "shop"))
            .at(world.now)
            .holds
            for name in windows
        }

    def outcomes():
        apps = cluster.list("Application", "argocd", labels={"oracle": "yes"})
        states = {app["metadata"]["name"]: dig(app, "status", "operationState", default={}) for app in apps}
        ended = {name: BLOCKED in state.get("message", "") for name, state in states.items()}
        return all(ended[name] or states[name].get("phase") == "Succeeded" for name in windows) and ended

    before = predicted()
    for name in windows:
        source, destination = {"repoURL": empty.url, "path": "."}, {"server": server, "namespace": "shop"}
        spec = {"project": name, "source": source, "destination": destination}
        operation = {"initiatedBy": INITIATOR, "sync": {"dryRun": True}}
        cluster.apply(
            APPLICATION.new(name, "argocd", labels={"oracle": "yes"}, spec=spec, operation=operation)
        )
    blocked, since = eventually(outcomes), predicted()

    # At midnight some answers change while Argo CD is being asked.
    differing = {n: (blocked[n], windows[n]) for n in windows if blocked[n] not in (before[n], since[n])}
    assert differing == {}
    assert 20 < sum(blocked.values()) < len(blocked) - 20
    assert (blocked["heir"], blocked["no-heir"]) == (True, False)


def test_a_plan_needs_no_right_to_read_windows_and_says_what_it_lacks(cluster, clusters, tmp_path):
    rule = {"apiGroups": ["", "argoproj.io"], "resources": ["secrets", "applicationsets"], "verbs": ["list"]}
    role = {"apiGroup": ROLE.group, "kind": ROLE.kind, "name": "planner"}
    subject = {"kind": SERVICE_ACCOUNT.kind, "name": "planner", "namespace": "argocd"}
    cluster.apply(
        SERVICE_ACCOUNT.new("planner", "argocd"),
        ROLE.new("planner", "argocd", rules=[rule]),
        ROLE_BINDING.new("planner", "argocd", roleRef=role, subjects=[subject]),
    )
    (kubeconfig := tmp_path / "kubeconfig").write_text(
        cluster.kubeconfig_text(cluster.token("planner", "argocd"))
    )

    def plan():
        options = {"input": json.dumps(component()), "env": {"KUBECONFIG": str(kubeconfig)}, "check": False}
        result = cluster.argosy("fleet", "plan", "-", "--live", **options)
        return "2 to add" in result.stdout and result.stderr

    assert "the times may be wrong without the right to read each ChangeWindow" in eventually(plan)


def test_a_live_plan_does_not_miss_what_the_hub_has(cluster, clusters):
    base = component("base", clusters={"names": []})
    cluster.apply(RolloutPolicy.api_kind().new("known", "argocd", spec={}), base)
    mesh = component("planned", rolloutPolicy="known", dependsOn=["base", "absent"])

    said = cluster.argosy("fleet", "plan", "-", "--live", input=json.dumps(mesh), check=False).stderr

    assert re.findall(r"(\w+) does not exist", said) == ["absent"]


class Rollout:
    """A component of its own, with version 1 on both clusters."""

    def __init__(self, name, sandbox, remotes):
        self.name, self.hub, self.remotes = name, sandbox.hub, remotes
        self.repository = sandbox.repository(name)
        self.hub.apply(project(name))
        self.release("1")
        self.until("Reconciled")

    def release(self, version, files=None):
        commit = self.repository.commit(greeting(version) | (files or {}))
        waves = [{"name": "canary", "clusters": labelled(ring="canary")}, {"name": "prod"}]
        self.manifest = component(
            self.name,
            source={"repoURL": self.repository.url, "targetRevision": commit},
            project=self.name,
            rollout={"waves": waves, "onFailure": "Rollback"},
        )
        self.manifest["metadata"]["labels"] = {"app": self.name}
        self.hub.apply(self.manifest)

    def set_timeout(self, timeout):
        self.manifest["spec"]["rollout"]["timeout"] = timeout
        self.hub.apply(self.manifest)

    def until(self, reason, text=""):
        def message():
            return self.hub.wait_condition("FleetComponent", self.name, "argocd", reason=reason)["message"]

        return eventually(lambda: text in (said := message()) and said, explain=message)

    def versions(self):
        greetings = (remote.get("ConfigMap", "greeting", self.name) for remote in self.remotes.values())
        return [each["data"]["text"] for each in greetings]

    def sync_on_prod(self):
        return self.hub.get("Application", application_name(self.name, "prod"), "argocd")["status"][
            "operationState"
        ]

    def state_of_prod(self):
        return state_in(self.hub.get("ApplicationSet", self.name, "argocd"), self.name).members["prod"]


def test_a_change_waits_for_a_change_window_and_starts_when_it_opens(sandbox, cluster, clusters):
    rollout = Rollout("frozen", sandbox, clusters)
    scope = {"clusters": labelled(ring="prod"), "components": labelled(app="frozen")}
    cluster.apply(change_window("freeze", **scope, timeZone="Asia/Tokyo", deny=[{"until": "2999-01-01"}]))
    cluster.wait_for("ChangeWindow", "freeze", "argocd", until=lambda obj: dig(obj, "status", "open") == 0)

    rollout.release("2")

    closed = "ChangeWindow freeze is closed; the next opening is at 2999-01-01T15:00:00Z"
    rollout.until("Progressing", f"waiting for prod: {closed}")
    assert rollout.versions() == ["2", "1"]
    assert closed in cluster.argosy("fleet", "status", "frozen", "-n", "argocd", check=False).stdout
    manifest = json.dumps(rollout.manifest)
    assert closed in cluster.argosy("fleet", "plan", "-", "--live", input=manifest, check=False).stdout

    opening = timestamp(datetime.now(UTC) + timedelta(seconds=3))
    cluster.apply(change_window("freeze", **scope, deny=[{"until": opening}]))

    rollout.until("Reconciled")
    assert rollout.versions() == ["2", "2"]
    assert rollout.sync_on_prod()["startedAt"] >= opening


def test_a_sync_window_that_closes_in_mid_change_fails_nothing(sandbox, cluster, clusters):
    def let_through(name):
        clusters[name].wait_for("Service", "gate", "halfway")
        ready = {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}}
        clusters[name].patch("Service", "gate", "halfway", patch=ready, subresource="status")

    def is_blocked():
        cluster.refresh(application_name("halfway", "prod"))
        return BLOCKED in rollout.sync_on_prod().get("message", "")

    rollout = Rollout("halfway", sandbox, clusters)
    rollout.release("2", {"gate.yaml": GATE})
    let_through("canary")
    clusters["prod"].wait_for("Service", "gate", "halfway")

    cluster.apply(project("halfway", ALWAYS | {"clusters": [server_of(cluster, "prod")], "manualSync": True}))
    eventually(is_blocked)
    let_through("prod")

    closed = "waiting for prod: the sync window of project halfway is closed"
    rollout.until("Progressing", closed)
    timer = rollout.state_of_prod().timer
    eventually(lambda: datetime.now(UTC) > after(timer.since, 3))
    rollout.set_timeout(f"{timer.spent + 1}s")
    rollout.until("Progressing", closed)
    assert rollout.versions() == ["2", "1"]

    rollout.set_timeout("10m")
    rollout.until("Progressing", closed)
    cluster.apply(project("halfway"))

    rollout.until("Reconciled")
    assert rollout.versions() == ["2", "2"]
