"""Real instances under a Platform: one follows its channel, one stays, and neither undoes an enforced key."""

import http.client
import json
import re
import ssl
import urllib.error
import urllib.request

import pytest

from argosy.argocd.settings_keys import CM, PARAMS_CM, RBAC_CM, settings_of
from argosy.argocd.versions import Version
from argosy.argocd.workloads import DEX, NOTIFICATIONS, REDIS, WORKLOADS
from argosy.core.objects import dig
from argosy.core.status import condition_of, is_ready
from argosy.files.writer import to_yaml, to_yaml_stream
from argosy.kube.errors import ApiError
from argosy.sandbox import programs
from argosy.settings.model import ArgoCDConfig
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.governed import DROPPED_IN_3_3
from tests.support.instance_plans import platform, switched
from tests.support.instances import instance
from tests.support.settings import config

SERVER_ALONE = switched({"server", "repoServer", "redis"})
RULES = {
    "defaults": {"channel": "stable", "images": {"pullPolicy": "Never"}},
    "config": {"exec": {"enabled": False}, "extra": {"params": {"server.disable.auth": "false"}}},
}


def at(version):
    return platform(channels={"stable": version}, **RULES)


@pytest.fixture(scope="module", autouse=True)
def instances(cluster):
    cluster.apply(at("v3.1.9"))
    for namespace in ("shop", "legacy"):
        cluster.create_namespace(namespace)
        cluster.apply(instance(namespace, **SERVER_ALONE))
    cluster.apply(config(namespace="legacy", extra={"params": {DROPPED_IN_3_3: "60"}}))
    cluster.wait_ready("ArgoCDConfig", "main", "legacy")
    for namespace in ("shop", "legacy"):
        wait_until_it_runs(cluster, namespace, "v3.1.9")


def ask(cluster, namespace, path):
    """What the real server answers a stranger: its JSON, or the code of its refusal."""
    url = f"https://{cluster.service_address('argocd-server', namespace, 443)}/api/{path}"
    try:
        with urllib.request.urlopen(url, context=ssl._create_unverified_context(), timeout=10) as answer:
            return json.load(answer)
    except urllib.error.HTTPError as refusal:
        return refusal.code
    except (OSError, http.client.HTTPException):
        return None


def wait_until_it_runs(cluster, namespace, version):
    def is_there(obj):
        return is_ready(obj) and obj["status"].get("version") == version

    obj = cluster.wait_for("ArgoCDInstance", "argocd", namespace, until=is_there)
    eventually(lambda: dig(ask(cluster, namespace, "version"), "Version", default="").startswith(version))
    return obj


def wait_until_held(cluster):
    def is_held(obj):
        return is_ready(obj) and obj["status"].get("heldBack")

    return cluster.wait_for("ArgoCDInstance", "argocd", "legacy", until=is_held)


def test_defaults_arrive_and_the_platform_is_checked_when_it_is_written(cluster):
    stored = cluster.get("ArgoCDInstance", "argocd", "shop")
    (server,) = cluster.get("Deployment", "argocd-server", "shop")["spec"]["template"]["spec"]["containers"]
    assert (stored["spec"]["images"], stored["status"]["channel"]) == ({}, "stable")
    assert server["imagePullPolicy"] == "Never"

    for bad in ({"defaults": {"profile": "tiny"}}, {"config": {"rbac": {"csv": "p, broken"}}}):
        with pytest.raises(ApiError, match=rf"spec\.instances\.{next(iter(bad))}\."):
            cluster.apply(platform(**bad), dry_run=True)


def test_a_team_cannot_undo_an_enforced_key(cluster):
    team = config(namespace="shop", exec={"enabled": True}, ui={"banner": {"content": "Ours"}})
    applied = cluster.kubectl("apply", "-f", "-", input=to_yaml(team))
    assert "spec.exec.enabled: is not used, as the Platform enforces" in applied.stderr
    cluster.wait_ready("ArgoCDConfig", "main", "shop")

    cluster.patch("ConfigMap", CM, "shop", patch={"data": {"exec.enabled": "true"}})
    cluster.wait_for("ConfigMap", CM, "shop", until=lambda obj: obj["data"]["exec.enabled"] == "false")

    server = {
        "enabled": True,
        "args": ["--disable-auth"],
        "env": [{"name": "ARGOCD_SERVER_DISABLE_AUTH", "value": "true"}, {"name": "OURS", "value": "stays"}],
    }
    cluster.apply(instance("shop", **SERVER_ALONE | {"server": server}))
    warning = condition_of(cluster.wait_ready("ArgoCDInstance", "argocd", "shop"), "Warning")
    assert "the argument --disable-auth is left out" in warning["message"]
    assert cluster.get("ConfigMap", CM, "shop")["data"]["ui.bannercontent"] == "Ours"

    def lets_strangers_in_and_has_a_terminal():
        apps, settings = (ask(cluster, "shop", f"v1/{path}") for path in ("applications", "settings"))
        return apps and isinstance(settings, dict) and (apps != 401, settings.get("execEnabled", False))

    eventually(lambda: lets_strangers_in_and_has_a_terminal() == (False, False))
    # Without the rules the team's words count, and rules that come later take them out of running Pods.
    cluster.apply(platform(channels={"stable": "v3.1.9"}, defaults=RULES["defaults"]))
    eventually(lambda: lets_strangers_in_and_has_a_terminal() == (True, True))
    cluster.apply(at("v3.1.9"))
    eventually(lambda: lets_strangers_in_and_has_a_terminal() == (False, False))


def test_one_instance_follows_its_channel_and_one_with_a_dropped_setting_stays_until_that_is_gone(
    sandbox, cluster
):
    preview = cluster.argosy("diff", "-", input=to_yaml(at("v3.4.3")), check=False).stdout
    assert "ArgoCDInstance shop/argocd, on the channel stable, moves from v3.1.9 to v3.4.3\n" in preview
    assert "ArgoCDInstance legacy/argocd, on the channel stable, stays at v3.1.9\n  ArgoCDConfig" in preview

    cluster.apply(at("v3.4.3"))
    wait_until_it_runs(cluster, "shop", "v3.4.3")
    assert DROPPED_IN_3_3 in condition_of(wait_until_held(cluster), "Warning")["message"]
    assert (
        "1 of 2 instances ready at v3.4.3; staying behind: legacy"
        in cluster.argosy("status", check=False).stderr
    )
    checked = cluster.argosy("check-upgrade", "--channel", "stable", check=False)
    assert "The instance in legacy would not follow stable to v3.4.3." in checked.stderr

    generation = cluster.get("Deployment", "argocd-server", "legacy")["metadata"]["generation"]
    sandbox.operator.stop()
    cluster.patch("ArgoCDInstance", "argocd", "legacy", patch={"status": None}, subresource="status")
    sandbox.start_operator()
    assert wait_until_held(cluster)["status"]["version"] == "v3.1.9"
    assert cluster.get("Deployment", "argocd-server", "legacy")["metadata"]["generation"] == generation

    assert condition_of(wait_until_held(cluster), "Ready")["message"].endswith("held back from v3.4.3")

    emptied = ArgoCDConfig.api_kind().new("main", "legacy", spec={})
    misplaced = ArgoCDConfig.api_kind().new("main", "lgeacy", spec={})
    preview = cluster.argosy("diff", "-", input=to_yaml_stream([emptied, misplaced]), check=False)
    assert preview.stdout.count("update ConfigMap legacy/argocd-cmd-params-cm") == 1
    assert preview.stderr.count("there is no namespace") == 1 and "no namespace lgeacy" in preview.stderr

    cluster.delete("ArgoCDConfig", "main", "legacy")
    assert "heldBack" not in wait_until_it_runs(cluster, "legacy", "v3.4.3")["status"]


def test_an_instance_tells_when_a_rule_cannot_be_written(cluster):
    cluster.patch("ConfigMap", RBAC_CM, "legacy", patch={"immutable": True})
    rules = {"spec": {"instances": {"config": {"extra": {"rbac": {"policy.default": "role:readonly"}}}}}}
    cluster.patch("Platform", "default", patch=rules)

    def tells(obj):
        return "config may not be in force" in dig(condition_of(obj, "Warning"), "message", default="")

    cluster.wait_for("ArgoCDInstance", "argocd", "legacy", until=tells)
    cluster.wait_for("ConfigMap", RBAC_CM, "shop", until=lambda obj: dig(obj, "data", "policy.default"))


@pytest.mark.parametrize(
    "workload", [each for each in WORKLOADS if each is not REDIS], ids=lambda each: each.key
)
def test_each_flag_in_the_table_of_settings_is_one_of_the_real_program(workload):
    name = {DEX: "argocd-dex", NOTIFICATIONS: "argocd-notifications"}.get(workload, workload.name)
    arguments = ["rundex"] * (workload is DEX)
    usage = run_program(programs.argocd(), *arguments, "--help", env={"ARGOCD_BINARY_NAME": name})
    release = Version.parse(programs.NEWEST_ARGOCD).release
    settings = [
        each for store in (CM, PARAMS_CM) for each in settings_of(store).values() if each.exists_in(release)
    ]
    flags = {each.flags[workload.key] for each in settings if workload.key in each.flags}

    assert flags and flags <= set(re.findall(r" --([-\w]+)", usage.stdout))
