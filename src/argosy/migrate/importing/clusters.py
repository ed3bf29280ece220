"""From Argo CD's cluster Secrets to TargetClusters."""

import base64
import binascii

import msgspec

from argosy.argocd.cluster_secret import IN_CLUSTER_SERVER, server_identity
from argosy.core.objects import Obj, without_none
from argosy.migrate.importing.drafts import Draft
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest, Registration, slug


def cluster_draft(harvest: Harvest, cluster: Registration) -> Draft | None:
    data, source = dict(cluster.data), cluster.source
    name, server = data.pop("name", cluster.name), data.pop("server", "")
    try:
        if server_identity(server) == server_identity(IN_CLUSTER_SERVER):
            harvest.lose(source, "it describes Argo CD's own cluster, which needs no TargetCluster")
            return None
        config = Fields(msgspec.json.decode(data.pop("config", "{}"), type=Obj), f"{source} config.")
        spec = {"server": server, **_connection(harvest, config, slug(name))}
    except (binascii.Error, ValueError):
        harvest.lose(source, "its server or its config cannot be read")
        return None
    namespaces = [each.strip() for each in data.pop("namespaces", "").split(",") if each.strip()]
    shard = data.pop("shard", "")
    spec |= {
        "namespaces": namespaces or None,
        "clusterResources": data.pop("clusterResources", None) == "true" or None,
        "project": data.pop("project", None) or None,
        "shard": int(shard) if shard.isdecimal() else None,
    }
    if not spec["auth"]:
        harvest.lose(source, "no TargetCluster signs in that way")
        return None
    harvest.notes += config.unread()
    for key in data:
        harvest.lose(f"{source} {key}", "a TargetCluster has no field for it")
    if "://" not in server:
        harvest.remark(source, f"its server becomes https://{server}, so change Applications that name it")
    if slug(name) != name:
        harvest.remark(source, f"its name becomes {slug(name)}, so change Applications that name it")
    draft = Draft.of("TargetCluster", slug(name), source, without_none(spec))
    for field, entries in cluster.metadata.items():
        if entries:
            draft.put(("metadata", field), entries, source)
    return draft


def _connection(harvest: Harvest, config: Fields, name: str) -> Obj:
    tls = config["tlsClientConfig"]

    def pem(field: str, key: str) -> Obj | None:
        encoded = tls.take(field, str)
        return encoded and harvest.hide(f"{name}.{key}", base64.b64decode(encoded).decode(), tls.name(field))

    auth: Obj = {}
    if aws := config.take("awsAuthConfig", dict):
        auth["aws"] = aws
    elif program := config.take("execProviderConfig", dict):
        auth["exec"] = {key: value for key, value in program.items() if key != "installHint" and value}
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
