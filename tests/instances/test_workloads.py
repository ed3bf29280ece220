import pytest

from argosy.argocd.pod_security import containers_of, violations
from argosy.argocd.versions import MINORS
from argosy.argocd.workloads import APPLICATION_SET_CONTROLLER, CONTROLLER, DEX, REDIS, REPO_SERVER, SERVER
from argosy.core.apikinds import AUTOSCALER, CONFIG_MAP, NAMESPACE, SERVICE
from argosy.core.findings import Severity
from argosy.instances.model import ArgoCDInstance, default_settings
from tests.support.instance_plans import (
    container_of,
    env_of,
    find,
    installed,
    live,
    names_of,
    objects_of,
    offline,
    pod_of,
    rendered,
    said,
    switched,
    templates_of,
    warned,
)
from tests.support.instances import instance
from tests.support.settings import config

HA = {"profile": "ha", "locations": {"redis": {"address": "cache"}}}


def test_the_core_profile_has_no_server_and_makes_the_default_project_once():
    plan = offline(instance(profile="core"))
    assert templates_of(plan).keys() == {
        w.name for w in (CONTROLLER, REPO_SERVER, REDIS, APPLICATION_SET_CONTROLLER)
    }
    (project,) = (child for child in plan.objects if child.obj["kind"] == "AppProject")
    assert project.if_absent and project.retain


def test_explicit_fields_win_over_the_profile():
    assert SERVER.name in templates_of(offline(instance(profile="core", server={"enabled": True})))
    plan = offline(instance(**HA, server={"replicas": 1}))
    assert names_of(plan, "PodDisruptionBudget") == {REPO_SERVER.name, APPLICATION_SET_CONTROLLER.name}


def test_the_ha_profile_spreads_two_of_each_and_elects_a_leader():
    plan = offline(instance(**HA))
    for workload in (SERVER, REPO_SERVER, APPLICATION_SET_CONTROLLER):
        assert find(plan, "Deployment", workload.name)["spec"]["replicas"] == 2
        assert len(pod_of(plan, workload)["topologySpreadConstraints"]) == 2
        assert find(plan, "PodDisruptionBudget", workload.name)["spec"]["maxUnavailable"] == 1
    election = env_of(plan, APPLICATION_SET_CONTROLLER)[
        "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_LEADER_ELECTION"
    ]
    assert election == "true"
    assert REDIS.name not in templates_of(plan)


@pytest.mark.parametrize("controller", [{"shards": 3}, {"replicas": 3}])
def test_every_shard_knows_how_many_there_are(controller):
    plan = offline(instance(controller=controller))
    assert find(plan, "StatefulSet", CONTROLLER.name)["spec"]["replicas"] == 3
    assert env_of(plan, CONTROLLER)["ARGOCD_CONTROLLER_REPLICAS"] == "3"


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"controller": {"shards": 2, "replicas": 3}}, "keep only shards"),
        ({"dex": {"replicas": 2}}, "spec.dex.replicas"),
        ({"server": {"volumes": [{"emptyDir": {}}]}}, "spec.server.volumes[0]: has no name"),
        ({"server": {"resources": {"limits": {"cpu": "two"}}}}, "is not a quantity"),
        ({"reposerver": {}}, 'did you mean "repoServer"?'),
    ],
)
def test_mistakes_are_named(spec, complaint):
    assert complaint in said(offline(instance(**spec)))


def test_a_request_above_its_limit_is_refused():
    resources = {"requests": {"cpu": 1, "memory": "2Gi"}, "limits": {"cpu": "1000m", "memory": "2G"}}

    assert "requests more memory than its limit" in said(offline(instance(redis={"resources": resources})))


def test_a_mount_needs_a_volume_which_a_patch_may_give():
    mounting = {"volumeMounts": [{"name": "tools", "mountPath": "/tools"}]}
    pod = {"volumes": [{"name": "tools", "emptyDir": {}}]}
    patch = {"target": {"kind": "Deployment"}, "merge": {"spec": {"template": {"spec": pod}}}}

    assert 'mounts "tools", which is not among' in warned(offline(instance(repoServer=mounting)))
    assert warned(offline(instance(repoServer=mounting, patches=[patch]))) == ""


def test_an_ingress_to_a_server_that_is_off_draws_a_warning():
    plan = offline(instance(profile="core", server={"ingress": {"host": "cd.example.com"}}))

    assert warned(plan) == "spec.server.ingress: has no effect, as server is switched off; remove it"


def test_what_the_user_adds_reaches_the_pod():
    given = {
        "image": "tools/argocd:v3.4.3",
        "resources": {"requests": {"cpu": 2}},
        "env": [{"name": "HELM_DATA_HOME", "value": "/tools"}],
        "args": ["--parallelismlimit=2"],
        "volumes": [{"name": "tools", "emptyDir": {}}, {"name": "tmp", "emptyDir": {"medium": "Memory"}}],
        "volumeMounts": [{"name": "tools", "mountPath": "/tools"}],
        "initContainers": [{"name": "fetch", "command": ["true"]}],
        "nodeSelector": {"pool": "gitops"},
        "tolerations": [{"operator": "Exists"}],
        "priorityClassName": "high",
        "podLabels": {"tier": "one", "app.kubernetes.io/name": "other"},
    }
    plan = offline(instance(repoServer=given))
    pod, container = pod_of(plan, REPO_SERVER), container_of(plan, REPO_SERVER)
    assert not plan.findings
    assert {each["image"] for each in containers_of(pod)} == {"tools/argocd:v3.4.3"}
    assert container["resources"] == {"requests": {"cpu": "2"}}
    assert [v for v in container["env"] if v["name"] == "HELM_DATA_HOME"] == given["env"]
    assert container["args"] == ["/usr/local/bin/argocd-repo-server", "--parallelismlimit=2"]
    assert given["volumeMounts"][0] in container["volumeMounts"]
    assert [volume for volume in pod["volumes"] if volume["name"] == "tmp"] == given["volumes"][1:]
    assert [each["name"] for each in pod["initContainers"]] == ["copyutil", "fetch"]
    assert (pod["nodeSelector"]["pool"], pod["priorityClassName"]) == ("gitops", "high")
    assert pod["tolerations"] == given["tolerations"]
    assert templates_of(plan)[REPO_SERVER.name]["metadata"]["labels"] == {"tier": "one", **REPO_SERVER.labels}


def test_a_closed_network_gets_every_image_from_its_mirror():
    plan = offline(instance(images={"registry": "mirror:5000/hub", "pullSecrets": ["pull"]}))
    pods = [template["spec"] for template in templates_of(plan).values()]
    assert {container["image"] for pod in pods for container in containers_of(pod)} == {
        "mirror:5000/hub/argoproj/argocd:v3.4.7",
        "mirror:5000/hub/library/redis:8.2.3-alpine",
        "mirror:5000/hub/dexidp/dex:v2.45.0",
    }
    assert all(pod["imagePullSecrets"] == [{"name": "pull"}] for pod in pods)


@pytest.mark.parametrize("minor", MINORS, ids=str)
def test_every_minor_has_restricted_pods(minor):
    templates = templates_of(offline(instance(version=str(minor), notifications={"enabled": True})))
    assert len(templates) == 7
    assert not [fault for template in templates.values() for fault in violations(template["spec"])]


def test_openshift_chooses_the_user():
    namespace = NAMESPACE.new("shop", annotations={"openshift.io/sa.scc.uid-range": "1000/10"})
    assert container_of(offline(instance()), DEX)["securityContext"]["runAsUser"] == 1001
    assert "runAsUser" not in str(objects_of(offline(instance(), namespace)))


def test_policies_close_redis_and_the_repo_server_and_let_users_and_scrapers_in():
    def callers(plan, workload):
        rules = find(plan, "NetworkPolicy", f"{workload.name}-network-policy")["spec"]["ingress"]
        return {port["port"]: len(rule.get("from", ())) or "all" for rule in rules for port in rule["ports"]}

    plan = offline(instance())
    assert callers(plan, REDIS) == {6379: 3}
    assert callers(plan, REPO_SERVER) == {8081: 3, 8084: "all"}
    assert callers(plan, SERVER) == {8080: "all", 8083: "all"}
    assert callers(plan, APPLICATION_SET_CONTROLLER) == {7000: "all", 8080: "all"}
    assert callers(offline(instance(**switched({"redis"}))), REDIS) == {}
    assert not objects_of(offline(instance(networkPolicies={"enabled": False})), "NetworkPolicy")


INGRESSES = {
    "ingress": {"host": "cd.example.com", "className": "nginx", "tlsSecretName": "cd-tls"},
    "httpRoute": {"host": "cd.example.com", "parentRefs": [{"name": "web", "namespace": "gateways"}]},
    "route": {},
}


@pytest.mark.parametrize(
    ("insecure", "port", "number", "termination"),
    [(None, "http", 80, "edge"), ("false", "https", 443, "passthrough")],
)
def test_ingresses_and_routes_speak_what_the_server_does(insecure, port, number, termination):
    params = CONFIG_MAP.new(
        "argocd-cmd-params-cm", "shop", data={"server.insecure": insecure} if insecure else {}
    )
    plan = offline(instance(server=INGRESSES), params)
    ingress = find(plan, "Ingress", SERVER.name)["spec"]
    assert ingress["rules"][0]["http"]["paths"][0]["backend"]["service"]["port"] == {"name": port}
    assert ingress["tls"] == [{"hosts": ["cd.example.com"], "secretName": "cd-tls"}]
    assert find(plan, "HTTPRoute", SERVER.name)["spec"]["rules"][0]["backendRefs"][0]["port"] == number
    assert find(plan, "Route", SERVER.name)["spec"]["tls"]["termination"] == termination
    assert plan.status["url"] == "https://cd.example.com"


@pytest.mark.parametrize(
    ("route", "port", "issued"),
    [
        ({"termination": "edge"}, "http", False),
        ({"termination": "passthrough"}, "https", False),
        ({"termination": "reencrypt"}, "https", True),
        ({"termination": "reencrypt", "destinationCACertificate": "PEM"}, "https", False),
    ],
)
def test_the_server_speaks_what_a_routes_termination_needs(route, port, issued):
    obj = instance(server={"route": route})
    plan = offline(obj)
    spec = find(plan, "Route", SERVER.name)["spec"]
    assert route.items() <= spec["tls"].items() and spec["port"] == {"targetPort": port}
    assert ("serving-cert-secret-name" in str(find(plan, "Service", SERVER.name))) == issued
    assert "cannot reach" not in warned(plan)

    contrary = {"server.insecure": str(port == "https").lower()}
    assert "cannot reach" in warned(
        offline(obj, CONFIG_MAP.new("argocd-cmd-params-cm", "shop", data=contrary))
    )


def test_a_route_that_openshift_would_refuse_is_refused():
    def refusal(**route):
        return said(offline(instance(server={"route": route})))

    assert "set termination to reencrypt" in refusal(destinationCACertificate="PEM")
    assert "use Redirect or None" in refusal(termination="passthrough", insecureEdgeTerminationPolicy="Allow")


def test_the_tls_block_can_be_left_out():
    def plan(**fields):
        return offline(instance(server={"ingress": {"host": "cd.example.com", **fields}}))

    assert find(plan(), "Ingress", SERVER.name)["spec"]["tls"] == [{"hosts": ["cd.example.com"]}]
    assert "tls" not in find(plan(tls=False), "Ingress", SERVER.name)["spec"]
    assert "has tlsSecretName, but tls is false" in said(plan(tls=False, tlsSecretName="cd-tls"))


def rendered_url(**server):
    obj = instance("argocd", server={"ingress": {"host": "tools.example.com"}})
    return find(rendered(obj, config(parameters={"server": server})), "ConfigMap", "argocd-cm")["data"]["url"]


@pytest.mark.parametrize(("root_path", "path"), [("/cd", "/cd"), ("a/b/", "/a/b"), ("/", "")])
def test_the_default_url_ends_in_the_root_path(root_path, path):
    assert rendered_url(rootPath=root_path) == f"https://tools.example.com{path}"


@pytest.mark.parametrize(
    ("spec", "key"),
    [
        ({"server": {"args": ["--rootpath", "/cd"]}}, "server.rootpath"),
        ({"controller": {"env": [{"name": "ARGOCD_HYDRATOR_ENABLED", "value": "true"}]}}, "hydrator.enabled"),
        ({"applicationSet": {"args": ["--policy=sync"]}}, "applicationsetcontroller.policy"),
    ],
)
def test_a_flag_or_variable_that_hides_a_parameter_from_argosy_draws_a_warning(spec, key):
    assert f"goes by the parameter {key}" in warned(offline(instance(**spec)))


def test_a_mesh_is_told_that_dex_speaks_no_plain_http():
    ports = find(offline(instance()), "Service", DEX.name)["spec"]["ports"]
    assert {port["port"]: port.get("appProtocol") for port in ports} == {5556: "TCP", 5557: None, 5558: None}


def test_the_hydrator_draws_a_warning_until_it_has_a_commit_server():
    def warnings(more, *others):
        params = CONFIG_MAP.new("argocd-cmd-params-cm", "shop", data={"hydrator.enabled": "true", **more})
        return warned(offline(instance(), params, *others))

    assert "runs no commit server" in warnings({})
    assert warnings({"commit.server": "commits.hub:8086"}) == ""
    assert warnings({}, SERVICE.new("argocd-commit-server", "shop")) == ""


def test_a_route_that_the_cluster_lacks_is_reported_and_the_rest_goes_on():
    obj = instance(server=INGRESSES)
    plan = live(obj, *installed(obj))
    assert "spec.server.httpRoute: this cluster has no HTTPRoute" in said(plan, Severity.FAILURE)
    assert objects_of(plan, "Ingress") and not objects_of(plan, "Route")


def test_defaults_follow_scope_and_version():
    def keys(version, **spec):
        return default_settings(ArgoCDInstance.model_validate(instance(**spec)), version, {})[
            "argocd-cm"
        ].keys()

    assert keys(MINORS[0]) == {"resource.respectRBAC"}
    assert "resource.exclusions" in keys(MINORS[-1], scope="Cluster")
    assert "resource.respectRBAC" not in keys(MINORS[-1], scope="Cluster")


def test_replicas_are_held_until_an_autoscaler_has_chosen_and_then_never_again():
    def replicas(world):
        return find(live(obj, *world), "Deployment", SERVER.name)["spec"].get("replicas")

    obj = instance(**HA)
    target = {"scaleTargetRef": {"kind": "Deployment", "name": SERVER.name}}
    world = installed(obj, AUTOSCALER.new("server", "shop", spec=target))
    assert replicas(world) == 2
    find(world, "Deployment", SERVER.name)["spec"]["replicas"] = 5
    assert replicas(world) is None
    assert replicas(world[1:]) == 2
    world = installed(obj, *world)
    find(world, "Deployment", SERVER.name)["spec"]["replicas"] = 2
    assert replicas(world) is None


def test_replicas_that_no_one_asked_for_are_not_held():
    assert "replicas" not in find(offline(instance()), "Deployment", SERVER.name)["spec"]
