"""Argo CD's account on a cluster: its objects there, and the Secret on the hub that holds its token."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec

from argosy.core.apikinds import CLUSTER_ROLE, ROLE, SECRET, SERVICE_ACCOUNT
from argosy.core.marks import is_owned_by
from argosy.core.names import unique_name
from argosy.core.objects import ApiKind, Obj, Ref, decode_data, digest, encode_data, labels_of
from argosy.core.world import World
from argosy.fleet.clusters.addresses import check_proxy, check_server
from argosy.kube.connection import Connection

ACCOUNT_LABEL = "argosy.dev/account"
"""On every object that Argosy makes on a target cluster. It changes and deletes no others."""

_RBAC_GROUP = "rbac.authorization.k8s.io"
_ALL_RESOURCES = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}
_ALL_PATHS = {"nonResourceURLs": ["*"], "verbs": ["*"]}
_SECRET_KEY = "account"


def account_name(hub: str, namespace: str, name: str) -> str:
    """Two hubs may register one cluster under one name; when one leaves, the other must keep its access."""
    return unique_name("argosy", name, digest([hub, namespace], 4))


@dataclass(frozen=True)
class Account:
    name: str
    namespace: str
    manages: tuple[str, ...]
    """Namespaces, sorted. An empty list stands for the whole cluster."""

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def ref(self) -> Ref:
        return SERVICE_ACCOUNT.ref(self.name, self.namespace)

    def is_in_managed_namespace(self, refusal: str) -> bool:
        """Whether this refusal is GKE Autopilot's, which lets nobody write in kube-system."""
        return f'the namespace "{self.namespace}" is managed' in refusal

    def owns(self, obj: Obj) -> bool:
        return labels_of(obj).get(ACCOUNT_LABEL) == self._id

    def service_account(self) -> Obj:
        return self._new(SERVICE_ACCOUNT, self.name, self.namespace, automountServiceAccountToken=False)

    def roles(self) -> list[Obj]:
        """What Argo CD needs."""
        if not self.manages:
            return [self._new(CLUSTER_ROLE, self.name, None, rules=[_ALL_RESOURCES, _ALL_PATHS])]
        return [self._new(ROLE, self.name, namespace, rules=[_ALL_RESOURCES]) for namespace in self.manages]

    def own_role(self) -> Obj:
        """What the account needs to renew and to revoke itself, once the bootstrap kubeconfig is gone."""
        name = f"{self.name}:self"
        rules = [
            _rule("", ["serviceaccounts"], self.name, ["get", "delete"]),
            _rule("", ["serviceaccounts/token"], self.name, ["create"]),
            _rule(_RBAC_GROUP, ["roles", "rolebindings"], name, ["get"]),
        ]
        return self._new(ROLE, name, self.namespace, rules=rules)

    def binding(self, role: Obj) -> Obj:
        name, namespace = role["metadata"]["name"], role["metadata"].get("namespace")
        return self._new(
            ApiKind(role["apiVersion"], f"{role['kind']}Binding"),
            name,
            namespace,
            roleRef={"apiGroup": _RBAC_GROUP, "kind": role["kind"], "name": name},
            subjects=[{"kind": "ServiceAccount", "name": self.name, "namespace": self.namespace}],
        )

    @property
    def _id(self) -> str:
        return digest([self.namespace, self.name])

    def _new(self, api_kind: ApiKind, name: str, namespace: str | None, **fields: object) -> Obj:
        labels = {"app.kubernetes.io/managed-by": "argosy", ACCOUNT_LABEL: self._id}
        return api_kind.new(name, namespace, labels=labels) | fields


def _rule(group: str, resources: list[str], name: str, verbs: list[str]) -> Obj:
    return {"apiGroups": [group], "resources": resources, "resourceNames": [name], "verbs": verbs}


@dataclass(frozen=True)
class Membership:
    """An account and its present token. Stored apart from Argo CD's Secret, which can then be rebuilt."""

    account: Account
    connection: Connection
    issued_at: datetime
    expires_at: datetime
    asked_seconds: int

    def renewal_time(self, renew_after_seconds: int) -> datetime:
        """Two thirds of the token's life are left for outages of the cluster or the operator."""
        third = (self.expires_at - self.issued_at) / 3
        return self.issued_at + min(timedelta(seconds=renew_after_seconds), third)


class _Stored(msgspec.Struct, rename="camel"):
    """A membership as the Secret holds it."""

    name: str
    namespace: str
    manages: tuple[str, ...]
    server: str
    ca: str | None
    insecure: bool
    tls_server_name: str | None
    proxy: str | None
    token: str | None
    issued_at: datetime
    expires_at: datetime
    asked_seconds: int


def membership_ref(cluster: Ref) -> Ref:
    return SECRET.ref(f"argosy-account-{cluster.name}", cluster.namespace)


def membership_secret(cluster: Ref, membership: Membership) -> Obj:
    account, way = membership.account, membership.connection
    stored = _Stored(
        name=account.name,
        namespace=account.namespace,
        manages=account.manages,
        server=way.server,
        ca=way.ca_pem,
        insecure=way.insecure,
        tls_server_name=way.tls_server_name,
        proxy=way.proxy_url,
        token=way.token,
        issued_at=membership.issued_at,
        expires_at=membership.expires_at,
        asked_seconds=membership.asked_seconds,
    )
    ref = membership_ref(cluster)
    data = encode_data({_SECRET_KEY: msgspec.json.encode(stored)})
    return SECRET.new(ref.name, ref.namespace, type="Opaque", data=data)


def membership_of(cluster: Ref, world: World) -> Membership | None:
    """Whoever can edit the Secret can put anything there, so it is read as warily as a kubeconfig."""
    secret = world.get(membership_ref(cluster))
    if not is_owned_by(secret, cluster):
        return None
    try:
        stored = msgspec.json.decode(decode_data(secret).get(_SECRET_KEY, b""), type=_Stored)
        connection = Connection(
            server=check_server(stored.server),
            ca_pem=stored.ca,
            insecure=stored.insecure,
            tls_server_name=stored.tls_server_name,
            proxy_url=stored.proxy and check_proxy(stored.proxy),
            token=stored.token,
        )
    except (msgspec.DecodeError, ValueError):
        return None
    account = Account(stored.name, stored.namespace, stored.manages)
    return Membership(account, connection, stored.issued_at, stored.expires_at, stored.asked_seconds)
