import pytest

from argosy.sandbox.pods import CannotStart
from argosy.sandbox.pods.network import Network

SERVICES = {
    "home/argocd-redis:6379": 1,
    "home/argocd-repo-server:8081": 2,
    "hub/redis:6380": 3,
    "home/dex:5556": 4,
}
NETWORK = Network("home", listen=lambda port: 20000 + port, dial=lambda target: SERVICES[str(target)])


@pytest.mark.parametrize(
    ("address", "located"),
    [
        ("argocd-redis:6379", "127.0.0.1:1"),
        ("redis.hub:6380", "127.0.0.1:3"),
        ("redis.hub.svc:6380", "127.0.0.1:3"),
        ("redis.hub.svc.cluster.local:6380", "127.0.0.1:3"),
        ("redis.hub.svc.cluster.local.:6380", "127.0.0.1:3"),
        ("https://dex:5556/api", "https://127.0.0.1:4/api"),
        ("127.0.0.1:6379", "127.0.0.1:6379"),
        ("localhost:6379", "localhost:6379"),
        ("[::1]:6379", "[::1]:6379"),
        ("cache.example.com:6379", "cache.example.com:6379"),
    ],
)
def test_only_a_services_address_moves(address, located):
    assert NETWORK.locate(address) == located


@pytest.mark.parametrize(
    ("flags", "env", "redis"),
    [
        ([], {}, "127.0.0.1:1"),
        ([], {"REDIS_SERVER": ""}, "127.0.0.1:1"),
        ([], {"REDIS_SERVER": "redis.hub.svc:6380"}, "127.0.0.1:3"),
        (["--redis", "redis.hub:6380"], {"REDIS_SERVER": "argocd-redis:6379"}, "127.0.0.1:3"),
        (["--redis=redis.hub:6380", "--redis-use-tls"], {}, "127.0.0.1:3"),
    ],
)
def test_a_flag_wins_over_a_variable_and_that_over_the_default(flags, env, redis):
    command, _ = NETWORK.rewire(["argocd-application-controller", *flags], env)

    assert command[1 + len(flags) :] == [
        "--metrics-port=28082",
        "--repo-server=127.0.0.1:2",
        f"--redis={redis}",
    ]


def test_each_sentinel_moves():
    words = ["argocd-repo-server", "--sentinel", "redis.hub:6380", "--sentinel=argocd-redis:6379"]

    assert NETWORK.rewire(words, {})[0][1:4] == ["--sentinel", "127.0.0.1:3", "--sentinel=127.0.0.1:1"]


@pytest.mark.parametrize(
    ("words", "added", "ports"),
    [
        (["redis-server"], "--port 26379", [6379]),
        (["redis-server", "--port 0", "--tls-port", "6379"], "--bind 127.0.0.1 --tls-port 26379", [6379]),
        (["argocd-repo-server", "--port", "9000"], "--port=29000", [9000, 8084]),
        (["argocd-applicationset-controller"], "--probe-addr=127.0.0.1:28081", [8080, 8081, 7000]),
    ],
)
def test_ports_move(words, added, ports):
    command, opened = NETWORK.rewire(words, {})

    assert added in " ".join(command)
    assert opened == ports


def test_a_port_that_is_no_number_is_refused():
    with pytest.raises(CannotStart, match="--port is 'http'"):
        NETWORK.rewire(["argocd-server", "--port=http"], {})
