"""A real controller delivers what git says, and real Argo CD judges what Argosy accepts and refuses."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
import yaml

from argosy.argocd.workloads import PART_OF
from argosy.core.apikinds import APPLICATION, CONFIG_MAP
from argosy.core.marks import ADOPT
from argosy.core.objects import dig, ref_of
from argosy.core.status import condition_of
from argosy.files.writer import to_yaml, to_yaml_stream
from argosy.kube.errors import ApiError
from argosy.offline.evaluation import evaluate_objects
from argosy.sandbox.programs import ARGOCD_VERSIONS, NEWEST_ARGOCD, argocd
from argosy.settings.notifications.built_in import built_in_data
from argosy.settings.notifications.keys import SERVICE_TYPES
from argosy.settings.notifications.shapes import OPTIONS, TEMPLATE
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.instances import application, instance
from tests.support.notifications import CM, FATAL, IDLE, KNOWN, SECRET, SOUND, handwritten, private_key
from tests.support.settings import config, ref, secret
from tests.support.tenancy import rules
from tests.support.web import WebServer

TOKENS = ("first-made-up-token", "second-made-up-token")
# The API server refuses this name, so its sync fails.
REFUSED = {"map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Not_A_Name}\n"}


@pytest.fixture(scope="module")
def receiver():
    with WebServer() as server:
        yield server


def settings(url):
    header = {"name": "Authorization", "scheme": "Bearer", "valueSecretRef": ref("token", "tracker")}
    body = '{"app": {{toJson .app.metadata.name}}, "region": "{{.context.region}}"}'
    shared = {
        "builtIn": True,
        "services": {"tracker": {"webhook": {"url": url, "headers": [header], "retryWaitMax": "2s"}}},
        "subscriptions": [{"recipients": ["tracker"], "triggers": ["on-sync-failed"]}],
    }
    own = {
        "builtIn": True,
        "context": {"region": "eu"},
        "templates": {"own": {"webhook": {"tracker": {"path": "/own", "body": body}}}},
        "triggers": {"own": [{"when": "app.status?.operationState?.phase == 'Failed'", "send": ["own"]}]},
        "subscriptions": [{"recipients": ["tracker"], "triggers": ["own"], "selector": "team=shop"}],
    }
    return [
        config("shared", url="https://argocd.example.com", notifications=shared),
        config("own", notifications=own),
    ]


@pytest.fixture(scope="module")
def git(sandbox, cluster, receiver):
    """The settings come through the Helm chart that `init` writes."""
    repository = sandbox.repository("tenants")
    cluster.argosy("init", repository.path, "--cluster", "prod", "--repo-url", repository.url)
    revision = repository.commit(
        {"ArgoCD/app-of-apps/prod/alerts.yaml": to_yaml_stream(settings(receiver.url))}
    )
    cluster.create_namespace("argocd")
    lean = {"profile": "core", "applicationSet": {"enabled": False}}
    cluster.apply(
        instance("argocd", scope="Cluster", notifications={"enabled": True}, **lean),
        secret("tracker", token=TOKENS[0]),
    )
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    root = yaml.safe_load((repository.path / "platform/prod/app-of-apps.yaml").read_text())
    root["spec"]["source"]["values"]["extraKinds"] = ["ArgoCDConfig"]
    root["metadata"]["name"] = "platform"  # The teams' root may hold no settings.
    pin = {field: root["spec"]["source"][field] for field in ("repoURL", "targetRevision", "path")}
    cluster.apply(rules(privilegedApps=[{"name": "platform", **pin}]))
    cluster.wait_ready("Platform", "default")
    cluster.apply(root)
    for name in ("shared", "own"):
        cluster.wait_ready("ArgoCDConfig", name, "argocd")
    return revision


def failing_app(cluster, name, sources, **metadata):
    app = application("argocd", "", name=name, **metadata)
    app["spec"] |= {"source": None, "syncPolicy": None} | sources
    app["spec"] = {key: value for key, value in app["spec"].items() if value}
    cluster.apply(app | {"operation": {"sync": {}}})


def delivered(cluster, receiver, app, path="/"):
    def asked():
        return next((a for a in receiver.asked if a.path == path and json.loads(a.body)["app"] == app), None)

    cluster.wait_for(
        "Application", app, "argocd", until=lambda obj: dig(obj, "status", "operationState", "finishedAt")
    )
    cluster.refresh(app)
    return eventually(asked)


@pytest.fixture(scope="module")
def source(sandbox):
    return {"repoURL": sandbox.repository("broken", REFUSED).url, "path": ".", "targetRevision": "main"}


def test_a_failed_sync_is_delivered_by_settings_from_git_whose_root_is_synced(cluster, git, receiver, source):
    failing_app(cluster, "web", {"source": source}, labels={"team": "shop"})

    asked = delivered(cluster, receiver, "web")
    said = json.loads(asked.body)
    assert (asked.method, asked.headers["Authorization"]) == ("POST", f"Bearer {TOKENS[0]}")
    assert (said["event"], said["url"]) == (
        "sync-failed",
        "https://argocd.example.com/applications/argocd/web",
    )
    assert "Not_A_Name" in said["detail"] and said["text"].startswith("web failed to sync\n")
    assert json.loads(delivered(cluster, receiver, "web", "/own").body) == {"app": "web", "region": "eu"}
    cluster.refresh("platform")
    cluster.wait_for(
        "Application",
        "platform",
        "argocd",
        until=lambda app: "argocd.argoproj.io/refresh" not in app["metadata"].get("annotations", {}),
    )
    cluster.wait_synced("platform", revision=git)


def test_a_rotation_arrives_beside_a_bad_resource_and_no_value_shows(
    cluster, git, receiver, source, tmp_path
):
    with pytest.raises(ApiError, match="has a block `if` without an end"):
        cluster.apply(config("bad", notifications={"templates": {"a": {"message": "{{if .a}}"}}}))
    cluster.apply(config("bad", notifications={"triggers": {"a": [{"when": "true", "send": ["nothing"]}]}}))
    cluster.wait_condition("ArgoCDConfig", "bad", "argocd", status="False", reason="ReferenceNotFound")

    seen = secret_changes_seen(cluster)
    cluster.apply(secret("tracker", token=TOKENS[1]))
    eventually(lambda: TOKENS[1] in cluster.secret(SECRET, "argocd").values())
    eventually(lambda: secret_changes_seen(cluster) > seen)
    failing_app(cluster, "two", {"sources": [source, source | {"targetRevision": "HEAD"}]})

    asked = delivered(cluster, receiver, "two")
    assert asked.headers["Authorization"] == f"Bearer {TOKENS[1]}"
    assert len(json.loads(asked.body)["revisions"]) == 2

    changed = settings(receiver.url)
    changed[0]["spec"]["notifications"]["services"]["slack"] = {
        "slack": {"tokenSecretRef": ref("new", "tracker")}
    }
    cluster.apply(secret("tracker", token=TOKENS[1], new=TOKENS[0]))
    (tmp_path / "alerts.yaml").write_text(
        to_yaml_stream([*changed, handwritten({"context": "- a"}, "other")])
    )
    diff = cluster.argosy("diff", tmp_path, check=False)
    shown = [diff.stdout, diff.stderr, cluster.sandbox.operator.log()]
    shown += (cluster.list(kind, "argocd") for kind in ("ConfigMap", "ArgoCDConfig", "Event"))
    assert "data.context: is not a map" in diff.stdout + diff.stderr
    (tmp_path / "alerts.yaml").write_text(to_yaml_stream(changed))
    shown.append(cluster.argosy("diff", tmp_path, check=False).stdout)
    assert "service.slack" in shown[-1]
    assert not any(token in str(shown) for token in TOKENS)


def secret_changes_seen(cluster):
    return cluster.sandbox.pod_log("argocd", "argocd-notifications-controller").count(
        f"with the name: {SECRET}"
    )


def test_a_hand_written_fault_is_told_by_the_instance_and_import_reads_the_cluster(cluster, git):
    cluster.patch("ConfigMap", CM, "argocd", patch={"data": KNOWN | {"trigger.theirs": "when: 'true'"}})

    said = "trigger.theirs is not a list"
    cluster.wait_for(
        "ArgoCDInstance", "argocd", "argocd", until=lambda obj: said in str(condition_of(obj, "Warning"))
    )
    cluster.wait_condition("ArgoCDConfig", "shared", "argocd", status="False", reason="NotificationsBroken")
    imported = cluster.argosy("import", "--from-cluster", "-n", "argocd")
    assert "message: hello" in imported.stdout and f"{CM}/trigger.theirs: not carried over" in imported.stderr

    cluster.patch("ConfigMap", CM, "argocd", patch={"data": {"trigger.theirs": None}})
    cluster.wait_for(
        "ArgoCDConfig", "shared", "argocd", until=lambda obj: condition_of(obj, "Ready")["status"] == "True"
    )


def test_adopt_leaves_them_alone_and_what_import_gives_can_take_them_over(cluster):
    data = KNOWN | {"subscriptions": "- {recipients: [hook], triggers: [known], selector: ''}"}
    cluster.create_namespace("legacy")
    main = CONFIG_MAP.new("argocd-cm", "legacy", labels=PART_OF, data={"url": "https://legacy.example.com"})
    cluster.apply(main, handwritten(data, "legacy"), manager="plain")

    adopted = cluster.argosy("adopt", "-n", "legacy", "--yes")
    assert f"{CM}: it stays as it is" in adopted.stdout + adopted.stderr
    assert cluster.get("ConfigMap", CM, "legacy")["data"] == data

    cluster.patch("ConfigMap", CM, "legacy", patch={"metadata": {"annotations": {ADOPT: ",".join(data)}}})
    cluster.apply(cluster.argosy("import", "--from-cluster", "-n", "legacy").stdout)
    assert len(cluster.wait_ready("ArgoCDConfig", "notifications", "legacy")["status"]["keys"]) == len(data)
    now = cluster.get("ConfigMap", CM, "legacy")["data"]
    assert yaml.safe_load(now["subscriptions"]) == [{"recipients": ["hook"], "triggers": ["known"]}]


class Oracle:
    """`argocd admin notifications`, on files. It exits with 0 whatever it finds."""

    def __init__(self, cluster, folder):
        self._env, self._folder, self._numbers = {"KUBECONFIG": str(cluster.kubeconfig)}, folder, count()

    def __call__(self, version, data, *command, status=None, secrets=None, options=()):
        app = APPLICATION.new("web", "default", spec={"project": "default"}) | (
            {"status": status} if status else {}
        )
        app["metadata"]["uid"] = "made-up"
        files = []
        for obj in (app, handwritten(data, "default"), secret(SECRET, "default") | {"data": secrets or {}}):
            files.append(self._folder / f"{next(self._numbers)}.yaml")
            files[-1].write_text(to_yaml(obj))
        places = (files[0], "--config-map", files[1], "--secret", files[2], *options)
        result = run_program(argocd(version), "admin", "notifications", *command, *places, env=self._env)
        return result.stdout + result.stderr

    def refusal(self, data, version=NEWEST_ARGOCD, **options):
        """None if it loads these settings."""
        said = self(version, KNOWN | data, "trigger", "run", "known", **options)
        assert ("CONDITION" in said) != ("failed to get api" in said), said
        return None if "CONDITION" in said else said


@pytest.fixture(scope="module")
def oracle(cluster, tmp_path_factory):
    return Oracle(cluster, tmp_path_factory.mktemp("oracle"))


def each_of(function, items):
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(function, items))


def test_argocd_loads_nothing_beside_what_is_an_error(oracle):
    refusals = each_of(lambda case: oracle.refusal(dict([case[0]])), FATAL)

    assert [entry for (entry, _), refusal in zip(FATAL, refusals, strict=True) if not refusal] == []


def filled(shape):
    if isinstance(shape, dict):
        return {"a" if name is str else name: filled(inner) for name, inner in shape.items()}
    return [filled(shape[0])] if isinstance(shape, list) else {int: 1, bool: True}.get(shape, "1")


@pytest.mark.parametrize("version", ARGOCD_VERSIONS)
def test_argocd_loads_what_passes(oracle, version):
    data = dict(entry for entry, _ in IDLE) | {"template.whole": to_yaml(filled(TEMPLATE))}
    data |= {key + str(number) * ("." in key): text for number, (key, text) in enumerate(SOUND)}
    services = {
        name: {"other": {"type": name, "options": {}}}
        for name in SERVICE_TYPES
        if name not in ("github", "teams")
    }
    key = {"name": "keys", "key": "pem"}
    services |= {
        "a": {"github": {"appID": 1, "installationID": 2**40, "privateKeySecretRef": key}},
        "b": {
            "email": {"host": "localhost", "port": 25, "from": "a@example.com", "insecureSkipVerify": True}
        },
        "c": {"pagerdutyv2": {"serviceKeySecretRefs": {"shop": key}}},
        "d": {"teamsWorkflows": {"recipientUrlSecretRefs": {"shop": key}}},
    }
    objects = [
        instance("argocd", version=version, notifications={"enabled": True}),
        config(notifications={"services": services}),
        secret("keys", pem=private_key()),
    ]
    evaluation = evaluate_objects(objects)
    assert not evaluation.failed
    live = {name: evaluation.settling.world.get(obj) for name, obj in stores().items()}
    types = {key.split(".")[1] for key in live[CM]["data"]} - {"github"} | {"teams"}
    data |= live[CM]["data"] | {
        f"service.{name}.whole-{name}": to_yaml(filled(OPTIONS[name])) for name in types
    }

    assert oracle.refusal(data, version, secrets=live[SECRET]["data"]) is None
    for name in sorted(SERVICE_TYPES.keys() - types - {"github"})[:1]:
        assert "is not supported" in oracle.refusal({f"service.{name}": "{}"}, version)


def stores():
    return {CM: ref_of(handwritten({})), SECRET: ref_of(secret(SECRET))}


def operation(phase, message="", **result):
    state = {"phase": phase, "message": message, "startedAt": "2026-01-01T00:00:00Z"}
    return {"operationState": state | ({"syncResult": result} if result else {})}


HEALTHY = {"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}
UNKNOWN = {
    "sync": {"status": "Unknown"},
    "health": {"status": "Degraded"},
    "conditions": [{"message": "no git"}],
}
STATES = [
    (None, {"created"}),
    (UNKNOWN, {"created", "sync-status-unknown", "health-degraded"}),
    (operation("Error"), {"created", "sync-failed"}),
    (operation("Succeeded", revisions=["a", "b"]) | HEALTHY, {"created", "sync-succeeded", "deployed"}),
]


@pytest.mark.parametrize("version", ARGOCD_VERSIONS)
def test_the_built_in_triggers_work_before_the_first_sync_and_with_several_sources(oracle, version):
    data = dict(built_in_data(()))
    triggers = {key[11:]: yaml.safe_load(text)[0] for key, text in data.items() if key.startswith("trigger.")}
    tells_apart = f"toJSON({triggers['deployed']['oncePer']}) contains '\"b\"'"
    data["trigger.all"] = to_yaml([*triggers.values(), {"when": tells_apart}])

    answers = each_of(lambda state: oracle(version, data, "trigger", "run", "all", status=state[0]), STATES)

    for (_, expected), said in zip(STATES, answers, strict=True):
        assert "failed to execute" not in said
        results = [line.endswith("true") for line in said.splitlines() if line.endswith((" true", " false"))]
        assert results == [*(name in expected for name in triggers), "deployed" in expected]


@pytest.mark.parametrize("version", ARGOCD_VERSIONS)
def test_the_built_in_templates_work_too_and_keep_an_error_as_text(oracle, version):
    error = 'a "quote", <!channel> and @here for a@example.com'
    cases = [
        ("sync-status-unknown", None, "web cannot be compared with its source"),
        ("sync-status-unknown", UNKNOWN, "web cannot be compared with its source\nno git"),
        (
            "deployed",
            operation("Succeeded", revision="", revisions=["a", "b"]),
            "web is deployed and healthy\nRevision: a, b",
        ),
        (
            "sync-failed",
            operation("Failed", error, revision="a"),
            'web failed to sync\na "quote", (!channel> and (at)here for a@example.com\nRevision: a',
        ),
    ]

    def sent(case):
        with WebServer() as hook:
            data = {**built_in_data(("first", "hook")), "service.webhook.hook": f"url: {hook.url}"}
            command = "template", "notify", f"app-{case[0]}"
            said = oracle(version, data, *command, status=case[1], options=["--recipient=hook"])
            assert hook.asked, said
            return json.loads(hook.asked[0].body)["text"]

    assert each_of(sent, cases) == [text for _, _, text in cases]
