"""From Argo CD's cluster Secrets to TargetClusters."""

import base64
import binascii

import msgspec

from argosy.argocd.cluster_secret import is_in_cluster
from argosy.core.objects import Obj, without_none
from argosy.migrate.importing.drafts import Draft
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest, Registration, slug

_HUB = (
    "it makes Argo CD's own cluster part of the fleet, and its labels select that. "
    "Keep it as a Secret, as a TargetCluster needs credentials"
)


def cluster_draft(harvest: Harvest, cluster: Registration) -> Draft | None:
    source, data = cluster.source, harvest.read(cluster.data, f"{cluster.source} ")
    name, server = data.take("name") or cluster.name, data.take("server") or ""
    try:
        config = harvest.read(msgspec.json.decode(data.take("config") or "{}", type=Obj), f"{source} config.")
        spec = {"server": server, **_connection(harvest, config, slug(name))}
        is_hub = is_in_cluster(server)
    except (binascii.Error, ValueError):
        harvest.lose(source, "its server or its config cannot be read")
        data.settle()
        return None
    if not spec["auth"]:
        harvest.lose(source, _HUB if is_hub else "no TargetCluster signs in that way")
        data.settle()
        config.settle()
        return None
    spec |= _reach(data)
    if "://" not in server:
        harvest.remark(source, f"its server becomes https://{server}, so change Applications that name it")
    if slug(name) != name:
        harvest.remark(source, f"its name becomes {slug(name)}, so change Applications that name it")
    draft = Draft.of("TargetCluster", slug(name), source, without_none(spec))
    for field, entries in cluster.metadata.items():
        if entries:
            draft.put(("metadata", field), entries, source)
    return draft


def _reach(data: Fields) -> Obj:
    namespaces = [each.strip() for each in (data.take("namespaces") or "").split(",") if each.strip()]
    data.expect("clusterResources", "false")
    data.explain("clusterResources", 'Argo CD heeds it only as "true", and with namespaces', lost=False)
    return {
        "namespaces": namespaces or None,
        "clusterResources": (namespaces and data.expect("clusterResources", "true")) or None,
        "project": data.take("project"),
        "shard": int(data.take("shard")) if str(data.peek("shard")).isdecimal() else None,
    }


def _connection(harvest: Harvest, config: Fields, name: str) -> Obj:
    tls = config["tlsClientConfig"]

    def pem(field: str, key: str) -> Obj | None:
        encoded = tls.take(field, str)
        return encoded and harvest.hide(f"{name}.{key}", base64.b64decode(encoded).decode(), tls.name(field))

    auth: Obj = {}
    if aws := config.take("awsAuthConfig", dict):
        auth["aws"] = aws
    elif program := config.entries("execProviderConfig"):
        config.explain("execProviderConfig.installHint", "it is only a message", lost=False)
        auth["exec"] = without_none(
            {key: each.take() for key, each in program.items() if key != "installHint"}
        )
    elif token := config.take("bearerToken", str):
        auth["bearer"] = {"tokenSecretRef": harvest.hide(f"{name}.token", token, config.name("bearerToken"))}
    elif certificate := pem("certData", "crt"):
        auth["tls"] = {"certSecretRef": certificate, "keySecretRef": pem("keyData", "key")}
    return {
        "auth": auth,
        "caSecretRef": pem("caData", "ca"),
        "tlsServerName": tls.take("serverName"),
        "insecure": tls.take("insecure") or None,
        "proxyURL": config.take("proxyUrl"),
    }
