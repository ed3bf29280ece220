"""Whether ten times the TargetClusters take more than twelve times the processor time, offline and live.

Live, a ClusterDiscovery finds them, and each really joins and is probed. Every one is the hub again,
under a name of its own behind a loopback proxy.
"""

import base64
import sys
import tempfile
import time
from pathlib import Path

import yaml

from argosy.core.apikinds import SECRET
from argosy.core.objects import encode_data
from argosy.core.status import is_ready
from argosy.files.writer import to_yaml_stream
from argosy.fleet.clusters.discovery_model import ClusterDiscovery
from argosy.fleet.clusters.effects import Probe
from argosy.fleet.clusters.model import TargetCluster
from bench import load
from bench.commands import timed
from bench.results import Result
from tests.support.eventually import eventually
from tests.support.fleet import NAMESPACE, kubeconfig_secret, labelled
from tests.support.listeners import ConnectProxy

_GROWTH = 12
_MEMORY_MIB = 500


def measure(size):
    many, few = 2 * size, size // 5
    large, small = (_live(count) | {("`validate`", "CPU s"): _offline(count)} for count in (many, few))
    for (work, unit), figure in large.items():
        baseline = small[work, unit]
        limit, target = (_MEMORY_MIB, "500 MiB") if unit == "MiB" else (_GROWTH * baseline, f"{_GROWTH}x")
        title = f"{work}, {many} clusters beside {few}"
        yield Result(title, figure, baseline, unit, f"at most {target}", figure <= limit)


def _offline(count):
    def cluster(name):
        auth = {"bearer": {"tokenSecretRef": {"name": name, "key": "token"}}}
        spec = {"server": f"https://{name}.invalid", "auth": auth}
        token = SECRET.new(name, NAMESPACE, data=encode_data({"token": name}))
        return token, TargetCluster.api_kind().new(name, NAMESPACE, spec=spec)

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        objects = [obj for number in range(count) for obj in cluster(f"cluster-{number}")]
        (folder / "clusters.yaml").write_text(to_yaml_stream(objects))
        validate = [sys.executable, "-m", "argosy", "validate", "clusters.yaml"]
        return min(timed(validate, folder).processor for _ in range(3))


def _live(count):
    with load.bare_sandbox(audit=False) as sandbox, ConnectProxy(sandbox.hub.server) as proxy:
        hub, operator = sandbox.hub, sandbox.operator
        load.apply_groups(hub, [[_source(hub, proxy, f"cluster-{number}")] for number in range(count)])
        before = load.cpu_seconds(operator.pid)
        hub.apply(ClusterDiscovery.api_kind().new("all", NAMESPACE, spec={"secrets": labelled(fleet="all")}))
        load.until_settled(operator, count + 1)
        eventually(lambda: all(map(is_ready, hub.list("TargetCluster"))))
        joined, reconciles = load.cpu_seconds(operator.pid), load.totals(operator)["argosy_reconciles_total"]
        time.sleep(1.25 * Probe.lifetime)
        return {
            ("The operator's CPU", "s"): joined - before,
            ("Reconciles", ""): reconciles,
            ("CPU in a round of probes", "s"): load.cpu_seconds(operator.pid) - joined,
            ("Reconciles in that round", ""): load.totals(operator)["argosy_reconciles_total"] - reconciles,
            ("The operator's memory", "MiB"): load.resident_mib(operator.pid),
        }


def _source(hub, proxy, name):
    config = yaml.safe_load(hub.kubeconfig_text())
    # The comment makes each authority differ, so that no two clusters share a TLS context.
    authority = f"# {name}\n{hub.connection.ca_pem}"
    config["clusters"][0]["cluster"] = {
        "server": f"https://{name}.invalid",
        "proxy-url": f"http://{proxy.address}",
        "tls-server-name": "kubernetes.default.svc",
        "certificate-authority-data": base64.b64encode(authority.encode()).decode(),
    }
    return kubeconfig_secret(name, NAMESPACE, yaml.safe_dump(config), {"fleet": "all"})
