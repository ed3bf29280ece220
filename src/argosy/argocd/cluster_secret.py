"""The Secret by which Argo CD knows a cluster."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from argosy.core import marks
from argosy.core.apikinds import SECRET
from argosy.core.objects import (
    Obj,
    annotations_of,
    canonical_json,
    dig,
    encode_data,
    labels_of,
    without_none,
)
from argosy.core.selectors import Selector
from argosy.core.world import World

TYPE_LABEL = "argocd.argoproj.io/secret-type"
CLUSTER_SECRETS = Selector.of({TYPE_LABEL: "cluster"})

IN_CLUSTER_NAME = "in-cluster"
IN_CLUSTER_SERVER = "https://kubernetes.default.svc"

LEAVING_LABEL = "argosy.dev/leaving"
"""On the Secret of a cluster that is being removed: nothing may generate Applications for it."""

# `kubectl apply` copies the whole Secret, credentials included, into the first.
_BOOKKEEPING = ("kubectl.kubernetes.io/last-applied-configuration", marks.OWNED_BY, marks.DIGEST)


@dataclass(frozen=True)
class RegisteredCluster:
    """What Argo CD knows of a cluster, without its credentials."""

    name: str
    server: str
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    secret_name: str

    @property
    def leaving(self) -> bool:
        return LEAVING_LABEL in self.labels


def cluster_secret(
    secret_name: str,
    namespace: str,
    *,
    name: str,
    server: str,
    config: Obj | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
    namespaces: Sequence[str] = (),
    cluster_resources: bool = False,
    project: str | None = None,
    shard: int | None = None,
) -> Obj:
    """No `namespaces` means the whole cluster. No `config` means the identity of Argo CD's own Pods."""
    data = {
        "name": name,
        "server": server.rstrip("/"),
        "config": canonical_json(config or {}),
        "namespaces": ",".join(sorted(set(namespaces))) or None,
        "clusterResources": "true" if namespaces and cluster_resources else None,
        "project": project,
        "shard": None if shard is None else str(shard),
    }
    return SECRET.new(
        secret_name,
        namespace,
        labels={**(labels or {}), TYPE_LABEL: "cluster"},
        annotations=annotations,
        type="Opaque",
        data=encode_data(without_none(data)),
    )


def cluster_of(secret: Obj) -> RegisteredCluster:
    def text(key: str) -> str:
        return base64.b64decode(dig(secret, "data", key, default="")).decode(errors="replace")

    return RegisteredCluster(
        name=text("name"),
        server=text("server").rstrip("/"),
        labels=labels_of(secret),
        annotations={key: value for key, value in annotations_of(secret).items() if key not in _BOOKKEEPING},
        secret_name=secret["metadata"]["name"],
    )


def registered_clusters(world: World, namespace: str) -> list[RegisteredCluster]:
    """Those with a Secret, whoever wrote it, by name. Argo CD also knows `in-cluster` without one."""
    clusters = world.summaries(SECRET, namespace, CLUSTER_SECRETS, cluster_of)
    return sorted((c for c in clusters if c.server), key=lambda c: (c.name, c.secret_name))


def is_in_cluster(server: str) -> bool:
    """Whether it is the address of Argo CD's own cluster."""
    return server_identity(server) == server_identity(IN_CLUSTER_SERVER)


def server_identity(server: str) -> str:
    """Equal for all spellings of one address."""
    try:
        url = urlsplit(server.strip() if "://" in server else f"//{server.strip()}")
        return f"{url.hostname}:{url.port or (80 if url.scheme == 'http' else 443)}{url.path.rstrip('/')}"
    except ValueError:
        return server
