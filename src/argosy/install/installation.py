"""The choices that make up an installation, and how to read them back from a cluster."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from argosy import __version__
from argosy.core.apikinds import CLUSTER_ROLE_BINDING, CRD, DEPLOYMENT, PROMETHEUS_RULE
from argosy.core.marks import GROUP, OPERATOR_NAME, SYSTEM_NAMESPACE
from argosy.core.objects import dig, labels_of
from argosy.install.rbac import OPERATOR_ROLE
from argosy.kube.client import Client

DEFAULT_IMAGE = f"argosy:{__version__}"
VERSION_LABEL = "app.kubernetes.io/version"


@dataclass(frozen=True)
class Installation:
    namespace: str = SYSTEM_NAMESPACE
    image: str | None = DEFAULT_IMAGE
    """None leaves the operator to run elsewhere."""
    pull_secrets: tuple[str, ...] = ()
    monitoring: bool = False
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Present:
    installation: Installation
    version: str | None
    by_helm: bool


async def find_present(client: Client) -> Present | None:
    """A cluster has one installation at most. The binding of its rights says in which namespace."""
    binding = await client.get(CLUSTER_ROLE_BINDING.ref(OPERATOR_ROLE))
    if binding is None or not binding.get("subjects"):
        return None
    namespace = binding["subjects"][0].get("namespace", SYSTEM_NAMESPACE)
    deployment = await client.get(DEPLOYMENT.ref(OPERATOR_NAME, namespace))
    pod = dig(deployment, "spec", "template", "spec", default={})
    env = pod["containers"][0].get("env", ()) if pod else ()
    installation = Installation(
        namespace,
        image=pod["containers"][0]["image"] if pod else None,
        pull_secrets=tuple(secret["name"] for secret in pod.get("imagePullSecrets", ())),
        monitoring=await client.get(PROMETHEUS_RULE.ref(OPERATOR_NAME, namespace)) is not None,
        env={variable["name"]: variable["value"] for variable in env if "value" in variable},
    )
    labels = labels_of(binding)
    return Present(
        installation, labels.get(VERSION_LABEL), labels.get("app.kubernetes.io/managed-by") == "Helm"
    )


async def version_of_crds(client: Client) -> str | None:
    """They outlive an installation."""
    return labels_of(await client.get(CRD.ref(f"platforms.{GROUP}"), metadata_only=True)).get(VERSION_LABEL)
