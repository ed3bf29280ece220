"""Objects and worlds for the tests of this package."""

import base64
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import yaml

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.core.apikinds import APPLICATION, SECRET
from argosy.core.effects import Outcome
from argosy.core.merging import deep_merge
from argosy.core.objects import decode_data, encode_data, labels_of, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.world import Api, Mode
from argosy.fleet.clusters.account import Membership
from argosy.fleet.clusters.effects import Health, IssueToken, Probe
from argosy.fleet.clusters.kinds import TARGET_CLUSTER
from argosy.fleet.clusters.model import TargetCluster
from argosy.platform.model import Platform

NOW = datetime(2030, 1, 1, tzinfo=UTC)
SERVER = "https://eu-1.example.com"
CA = "-----BEGIN CERTIFICATE-----\nfirst\n-----END CERTIFICATE-----\n"
BOOTSTRAP = {"bootstrap": {"kubeconfigSecretRef": {"name": "admin"}}}
GIVEN = {"server": SERVER, "auth": {"aws": {"clusterName": "eu-1"}}}


class Fleet(Snapshot):
    """A live world whose target clusters answer as a test says. `asked` holds what was asked of them."""

    def __init__(self, *objects, now=NOW, apis=None, down=None, rejected=(), refusal=None):
        apis = {APPLICATION: Api("applications", True), **(apis or {})}
        super().__init__(objects, mode=Mode.LIVE, now=now, apis=apis)
        self.asked = []
        self._down, self._rejected, self._refusal = down, rejected, refusal

    def outcome(self, effect, *, wait=True):
        self.asked.append(effect)
        if self._down:
            return Outcome(error=self._down)
        if isinstance(effect, Probe):
            rejected = effect.connection.token in self._rejected
            return Outcome(Health(rejected=True) if rejected else Health("v1.34.3"))
        if self._refusal:
            return Outcome(error=self._refusal)
        if isinstance(effect, IssueToken):
            connection = replace(effect.route, token=f"issued-{self.now:%d-%H}")
            end = self.now + timedelta(seconds=effect.seconds)
            return Outcome(Membership(effect.account, connection, self.now, end, effect.seconds))
        return Outcome(True)

    def asked_for(self, effect_type):
        return [effect for effect in self.asked if isinstance(effect, effect_type)]


def target(spec=BOOTSTRAP, name="eu-1", namespace="argocd", **metadata):
    obj = TargetCluster.api_kind().new(name, namespace, spec=spec)
    return deep_merge(obj, {"metadata": {"creationTimestamp": "2029-01-01T00:00:00Z", **metadata}})


def kubeconfig(server=SERVER, ca=CA, cluster=None, user=None):
    cluster = {
        "server": server,
        "certificate-authority-data": base64.b64encode(ca.encode()).decode(),
        **(cluster or {}),
    }
    return yaml.safe_dump(
        {
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": {"token": "admin-token"} if user is None else user}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        }
    )


def secret(name="admin", namespace="argocd", labels=None, **data):
    return SECRET.new(name, namespace, labels=labels, data=encode_data(data or {"value": kubeconfig()}))


def platform(*allowed_hosts):
    return Platform.api_kind().new("default", spec={"outbound": {"allowedHosts": list(allowed_hosts)}})


def applied(plan, owner, created="2029-06-01T00:00:00Z"):
    """The plan's children, as the API server would then hold them."""
    stored = {"metadata": {"creationTimestamp": created}}
    return [deep_merge(stamped_child(child, ref_of(owner)), stored) for child in plan.objects]


def joined(cluster, *objects):
    """The children of a cluster that joined at NOW."""
    admin = secret(namespace=cluster["metadata"]["namespace"])
    return applied(TARGET_CLUSTER.plan(cluster, Fleet(cluster, admin, *objects)), cluster)


def registration(plan):
    (found,) = (child.obj for child in plan.objects if TYPE_LABEL in labels_of(child.obj))
    return found


def config_of(secret):
    return json.loads(decode_data(secret)["config"])


def reasons(plan):
    return [finding.reason for finding in plan.findings]
