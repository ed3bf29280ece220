import pytest

from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    NOTIFICATIONS,
    REDIS,
    REPO_SERVER,
    SERVER,
)
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Severity
from tests.support.instance_plans import (
    container_of,
    env_of,
    find,
    live,
    offline,
    pod_of,
    said,
    secret,
    warned,
)
from tests.support.instances import instance

CA = {"name": "hub-ca", "key": "root.pem"}
PASSWORD = {"name": "hub-redis", "key": "password"}
REPO = "ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER"


def locations_in(plan, key):
    return plan.status["workloads"][key]["locations"]


def mounted_at(plan, workload, path):
    (name,) = (m["name"] for m in container_of(plan, workload)["volumeMounts"] if m["mountPath"] == path)
    return next(volume["secret"] for volume in pod_of(plan, workload)["volumes"] if volume["name"] == name)


def test_locations_are_generated():
    plan = offline(instance())
    assert locations_in(plan, "server") == {
        "repoServer": {"address": "argocd-repo-server:8081", "remote": False, "tls": "unverified"},
        "redis": {"address": "argocd-redis:6379", "remote": False, "tls": "off", "database": 0},
        "dex": {"address": "argocd-dex-server:5556", "remote": False, "tls": "unverified"},
    }
    assert not plan.findings


def test_a_workloads_own_location_wins_and_keeps_the_instances_ca():
    plan = offline(
        instance(
            locations={"repoServer": {"address": "repo:8081", "caSecretRef": CA}},
            controller={"locations": {"repoServer": {"address": "[fd00::1]:9000"}}},
            notifications={"enabled": True},
        )
    )
    assert env_of(plan, CONTROLLER)[REPO] == "[fd00::1]:9000"
    assert env_of(plan, CONTROLLER)[f"{REPO}_STRICT_TLS"] == "true"
    assert env_of(plan, SERVER)["ARGOCD_SERVER_REPO_SERVER"] == "repo:8081"
    assert "--argocd-repo-server=repo:8081" in container_of(plan, NOTIFICATIONS)["args"]
    assert locations_in(plan, "controller")["repoServer"]["tls"] == "verified"
    folders = {CONTROLLER: "controller", SERVER: "server", APPLICATION_SET_CONTROLLER: "reposerver"}
    for workload, folder in folders.items():
        source = mounted_at(plan, workload, f"/app/config/{folder}/tls")
        assert (source["secretName"], source["items"]) == ("hub-ca", [{"key": "root.pem", "path": "ca.crt"}])


def test_a_redis_url_becomes_what_argo_cd_reads():
    redis = {
        "address": "rediss://$(me)@cache:6380/2",
        "passwordSecretRef": PASSWORD,
        "caSecretRef": CA,
        "clientCertificateSecretName": "client",
    }
    plan = offline(instance(redis={"enabled": False}, locations={"redis": redis}))
    for workload in (SERVER, CONTROLLER, REPO_SERVER):
        env = env_of(plan, workload)
        assert (env["REDIS_SERVER"], env["REDISDB"], env["REDIS_USERNAME"]) == ("cache:6380", "2", "$$(me)")
        assert env["REDIS_PASSWORD"] == {"secretKeyRef": PASSWORD}
        assert container_of(plan, workload)["args"][1:] == [
            "--redis-use-tls",
            "--redis-ca-certificate=/app/config/redis/ca/ca.crt",
            "--redis-client-certificate=/app/config/redis/client/tls.crt",
            "--redis-client-key=/app/config/redis/client/tls.key",
        ]
    assert not plan.findings


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({"database": 5}, {"address": "cache:6380", "tls": "verified", "database": 5}),
        ({"address": "near:6379"}, {"address": "near:6379", "tls": "off", "database": 0}),
        ({"sentinel": {"addresses": ["a", "b:1"]}}, {"address": "a:26379,b:1", "masterName": "master"}),
    ],
)
def test_an_address_replaces_the_instances_url_whole_and_a_field_only_itself(own, expected):
    spec = {"locations": {"redis": {"address": "rediss://cache:6380/2"}}}
    plan = offline(instance(**spec, repoServer={"locations": {"redis": own}}))
    assert locations_in(plan, "repoServer")["redis"].items() >= expected.items()


def test_sentinels_take_the_place_of_an_address():
    sentinel = {"addresses": ["s1:1", "s2"], "masterName": "argocd", "passwordSecretRef": PASSWORD}
    plan = offline(instance(profile="ha", locations={"redis": {"sentinel": sentinel}}))
    args = ["--sentinel=s1:1", "--sentinel=s2:26379", "--sentinelmaster=argocd"]
    assert container_of(plan, CONTROLLER)["args"][1:] == args
    assert env_of(plan, CONTROLLER)["REDIS_SENTINEL_PASSWORD"] == {"secretKeyRef": PASSWORD}
    assert not env_of(plan, CONTROLLER).keys() & {"REDIS_SERVER", "REDIS_PASSWORD"}


def test_the_applicationset_controllers_redis_is_accepted_and_unused():
    plan = offline(instance(applicationSet={"locations": {"redis": {"address": "cache"}}}))
    assert "spec.applicationSet.locations.redis: has no effect" in warned(plan)
    assert "cache" not in str(pod_of(plan, APPLICATION_SET_CONTROLLER))
    assert locations_in(plan, "applicationSet").keys() == {"repoServer"}


def test_clients_follow_a_repo_server_that_serves_without_tls():
    params = CONFIG_MAP.new("argocd-cmd-params-cm", "shop", data={"reposerver.disable.tls": "true"})
    plan = offline(instance(), params)
    assert env_of(plan, CONTROLLER)[f"{REPO}_PLAINTEXT"] == "true"
    assert locations_in(plan, "controller")["repoServer"]["tls"] == "off"


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"locations": {"redis": {"address": "redis://c/1", "database": 2}}}, "database contradicts"),
        ({"locations": {"redis": {"address": "redis://c", "caSecretRef": CA}}}, "asks for no TLS"),
        ({"locations": {"redis": {"address": "c", "sentinel": {"addresses": ["s"]}}}}, "keep one"),
        ({"locations": {"redis": {"username": "me"}}}, "spec.locations.redis.username: does not apply"),
        ({"repoServer": {"locations": {"dex": {"address": "d"}}}}, "is not a known field"),
        ({"controller": {"args": ["--redis=c:1"]}}, "spec.controller.args[0]: --redis says where redis is"),
        ({"server": {"env": [{"name": "REDIS_SERVER", "value": "c:1"}]}}, "use spec.locations.redis"),
        ({"profile": "ha"}, "the ha profile runs none"),
        ({"redis": {"expose": {}}}, "spec.redis.expose.allowFrom: is required"),
        ({"redis": {"expose": {"allowFrom": [{}]}}}, "names no one"),
    ],
)
def test_what_cannot_work_is_refused(spec, complaint):
    assert complaint in said(offline(instance(**spec)))


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ({"locations": {"repoServer": {"address": "repo"}}}, "TLS to repo:8081 is unverified"),
        ({"locations": {"repoServer": {"address": "grpc://repo"}}}, "without TLS"),
        ({"locations": {"redis": {"address": "argocd-redis.hub.svc:6379"}}}, "choose another database"),
        ({"server": {"locations": {"redis": {"database": 1}}}}, "shows no resource trees"),
        ({"repoServer": {"expose": {"allowFrom": [{"namespace": "a"}]}}}, "authenticates no one"),
        ({"redis": {"expose": {"type": "NodePort", "allowFrom": [{"cidr": "::/0"}]}}}, "add tlsSecretName"),
    ],
)
def test_what_is_unwise_draws_a_warning(spec, advice):
    plan = offline(instance(**spec))
    assert advice in warned(plan)
    assert not plan.blocked


def test_a_missing_secret_is_waited_for_and_hides_no_mistake():
    spec = {"locations": {"redis": {"address": "cache", "passwordSecretRef": PASSWORD}}}
    plan = live(instance(**spec), secret("hub-redis", {"Password": "x"}))
    waits = said(plan, Severity.WAITING)
    assert waits.startswith('spec.locations.redis.passwordSecretRef: Secret hub-redis has no key "password"')
    assert not plan.objects
    assert "spec.scope" in said(live(instance(**spec, scope="Cluster")))


def test_verifying_its_own_repo_server_needs_a_certificate_for_it():
    obj = instance(locations={"repoServer": {"caSecretRef": CA}})
    plan = live(obj, secret("hub-ca", {"root.pem": "x"}))
    assert "Secret argocd-repo-server-tls does not exist" in said(plan, Severity.WAITING)


def test_an_exposed_redis_publishes_only_its_tls_port_and_only_to_those_named():
    peers = [{"cidr": "10.1.2.3/8"}, {"namespace": "spoke", "podSelector": {}}]
    expose = {"type": "LoadBalancer", "tlsSecretName": "redis-tls", "allowFrom": peers}
    plan = offline(instance(redis={"expose": expose}))
    service = find(plan, "Service", "argocd-redis-external")["spec"]
    assert [port["port"] for port in service["ports"]] == [6380]
    assert service["loadBalancerSourceRanges"] == ["10.0.0.0/8"]
    assert find(plan, "Service", "argocd-redis")["spec"]["type"] == "ClusterIP"
    assert mounted_at(plan, REDIS, "/tls")["secretName"] == "redis-tls"
    assert find(plan, "NetworkPolicy", "argocd-redis-network-policy")["spec"]["ingress"][-1] == {
        "ports": [{"port": 6380, "protocol": "TCP"}],
        "from": [
            {"ipBlock": {"cidr": "10.0.0.0/8"}},
            {
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "spoke"}},
                "podSelector": {},
            },
        ],
    }
