"""How to reach a cluster and sign in: from a spec or a kubeconfig, to Argo CD's `config`."""

import base64
import re
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from argosy.argocd.cluster_secret import server_identity
from argosy.core.apikinds import SECRET
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import Blocked, conflict, waiting
from argosy.core.objects import Obj, Ref, digest, encode_data, without_none
from argosy.core.world import World
from argosy.fleet.clusters.addresses import check_proxy, check_server, host_and_port
from argosy.fleet.clusters.model import Auth, Bootstrap, TargetCluster
from argosy.kube.connection import Connection
from argosy.kube.errors import ConfigError
from argosy.kube.kubeconfig import parse_untrusted
from argosy.platform.model import platform_of

KUBECONFIG_FIELD = "spec.bootstrap.kubeconfigSecretRef"
MAX_KUBECONFIG_BYTES = 128 * 1024

_ARGOCD_PLUGIN = {"command": "argocd-k8s-auth", "apiVersion": "client.authentication.k8s.io/v1beta1"}
_TOKEN = re.compile(r"[!-~]+")


def read_kubeconfig(text: str, context: str | None) -> Connection:
    """Raises `ConfigError` for one that the operator must not, or cannot, use."""
    if len(text) > MAX_KUBECONFIG_BYTES:
        raise ConfigError(f"it is larger than {MAX_KUBECONFIG_BYTES // 1024} KiB; keep one context in it")
    connection = checked_addresses(parse_untrusted(text, context))
    if not (connection.token or (connection.certificate_pem and connection.key_pem)):
        raise ConfigError("the kubeconfig holds no credentials; embed a token or certificate in it")
    if connection.token and not _TOKEN.fullmatch(connection.token):
        raise ConfigError("the kubeconfig's token holds spaces or control characters; copy it again")
    return connection


def checked_addresses(connection: Connection) -> Connection:
    for key, check, url in (
        ("server", check_server, connection.server),
        ("proxy-url", check_proxy, connection.proxy_url),
    ):
        try:
            if url is not None:
                check(url)
        except ValueError as unusable:
            raise ConfigError(f"the kubeconfig's {key} {unusable}") from None
    return connection


def kubeconfig_ref(cluster: TargetCluster, bootstrap: Bootstrap) -> Ref:
    ref = bootstrap.kubeconfig_secret_ref
    return SECRET.ref(ref.name, ref.namespace or cluster.namespace)


def bootstrap_connection(cluster: TargetCluster, bootstrap: Bootstrap, world: World) -> Connection:
    """What the kubeconfig says, before the spec replaces parts of it."""
    secret = kubeconfig_ref(cluster, bootstrap)
    key = SecretKeyRef.of(name=secret.name, key=bootstrap.kubeconfig_secret_ref.key)
    try:
        return read_kubeconfig(world.secret_text(secret.namespace, key, KUBECONFIG_FIELD), bootstrap.context)
    except ConfigError as unusable:
        problem, _, remedy = str(unusable).partition("; ")
        raise Blocked(
            conflict(
                KUBECONFIG_FIELD, f"{secret} is refused: {problem}", remedy or "fix it", "KubeconfigRefused"
            )
        ) from None


def given_connection(cluster: TargetCluster, auth: Auth, world: World) -> Connection:
    """Without credentials where only Argo CD's Pods can get them."""
    connection = Connection(server="")
    if auth.bearer:
        field = "spec.auth.bearer.tokenSecretRef"
        token = world.secret_text(cluster.namespace, auth.bearer.token_secret_ref, field).strip()
        if not _TOKEN.fullmatch(token):
            raise Blocked(waiting(field, "does not hold one token", "store only that", "ReferenceInvalid"))
        connection = replace(connection, token=token)
    if auth.tls:
        connection = replace(
            connection,
            certificate_pem=_pem(cluster, auth.tls.cert_secret_ref, "spec.auth.tls.certSecretRef", world),
            key_pem=_pem(cluster, auth.tls.key_secret_ref, "spec.auth.tls.keySecretRef", world),
        )
    return as_specified(connection, cluster, world)


def as_specified(connection: Connection, cluster: TargetCluster, world: World) -> Connection:
    spec = cluster.spec
    stated = {
        "server": spec.server,
        "ca_pem": spec.ca_secret_ref and _pem(cluster, spec.ca_secret_ref, "spec.caSecretRef", world),
        "tls_server_name": spec.tls_server_name,
        "insecure": spec.insecure,
        "proxy_url": spec.proxy_url,
    }
    return replace(connection, **without_none(stated))


def _pem(cluster: TargetCluster, ref: SecretKeyRef, field: str, world: World) -> str:
    text = world.secret_text(cluster.namespace, ref, field)
    if "-----BEGIN " not in text and not world.offline:
        problem = f'key "{ref.key}" of Secret {ref.name} is not PEM'
        raise Blocked(waiting(field, problem, "store the text from -----BEGIN on", "ReferenceInvalid"))
    return text


def route_of(connection: Connection) -> Connection:
    """The way to the server, without who is calling."""
    return Connection(
        server=connection.server,
        ca_pem=connection.ca_pem,
        insecure=connection.insecure,
        tls_server_name=connection.tls_server_name,
        proxy_url=connection.proxy_url,
    )


def fingerprint(connection: Connection) -> str:
    """Tells a cluster from one that was built anew under its name, which has a new authority."""
    return digest(connection.ca_pem or server_identity(connection.server))


def forbidden_host(connection: Connection, namespace: str, world: World) -> str | None:
    """The server or proxy that the operator may not contact for a resource in `namespace`, if any."""
    platform = platform_of(world)
    for url in filter(None, (connection.server, connection.proxy_url)):
        host, port = host_and_port(url)
        if not platform.may_contact(namespace, host, port):
            return host
    return None


def argocd_config(connection: Connection, auth: Auth | None) -> Obj:
    pems = {
        # Go's client refuses an authority beside `insecure`.
        "caData": None if connection.insecure else connection.ca_pem,
        "certData": connection.certificate_pem,
        "keyData": connection.key_pem,
    }
    tls = {"insecure": connection.insecure, "serverName": connection.tls_server_name}
    return without_none(
        {
            "bearerToken": connection.token,
            "tlsClientConfig": without_none(tls) | encode_data(without_none(pems)),
            "proxyUrl": connection.proxy_url,
            "awsAuthConfig": auth.aws.dump() if auth and auth.aws else None,
            "execProviderConfig": _plugin(auth) if auth else None,
        }
    )


def _plugin(auth: Auth) -> Obj | None:
    if auth.gcp is not None:
        return _ARGOCD_PLUGIN | {"args": ["gcp"]}
    if auth.azure:
        env = {
            "AAD_LOGIN_METHOD": auth.azure.login_method,
            "AAD_ENVIRONMENT_NAME": auth.azure.environment,
            "AZURE_CLIENT_ID": auth.azure.client_id,
            "AZURE_TENANT_ID": auth.azure.tenant_id,
        }
        return _ARGOCD_PLUGIN | {"args": ["azure"], "env": without_none(env)}
    return auth.exec.dump() if auth.exec else None


def expiry_of(connection: Connection) -> datetime | None:
    """When given credentials end, if they say: a JSON Web Token and a certificate do."""
    try:
        if connection.certificate_pem:
            from cryptography import x509  # Slow to import, and seldom needed.

            return x509.load_pem_x509_certificate(connection.certificate_pem.encode()).not_valid_after_utc
        _, claims, _ = (connection.token or "").split(".")
        return datetime.fromtimestamp(
            msgspec.json.decode(base64.urlsafe_b64decode(claims + "=="))["exp"], UTC
        )
    except (ValueError, KeyError, TypeError, OverflowError, OSError, msgspec.DecodeError):
        return None
