"""How an instance is reached from outside its namespace."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from argosy.core.fields import UNSTORED, Annotations, Cidr, DnsLabel, DnsName, Labels, LabelSelector
from argosy.core.model import Model


class ServiceOptions(Model):
    """A Service."""

    type: Annotated[Literal["ClusterIP", "NodePort", "LoadBalancer"], UNSTORED] = "ClusterIP"
    """Its type. Default: ClusterIP."""
    annotations: Annotations = {}
    """Its annotations, such as those that a cloud's load balancer reads."""


class Peer(Model):
    """Callers: a range of addresses, or Pods."""

    cidr: Cidr | None = None
    """A range of addresses."""
    namespace: DnsLabel | None = None
    """The Pods' namespace."""
    namespace_selector: LabelSelector | None = None
    """The Pods' namespaces, by label."""
    pod_selector: LabelSelector | None = None
    """The Pods, by label. Alone, it selects in the instance's namespace."""

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        places = [place for place in (self.cidr, self.namespace, self.namespace_selector) if place]
        if len(places) > 1 or (self.cidr and self.pod_selector):
            raise ValueError(
                "mixes sorts of callers; give cidr, namespace or namespaceSelector an entry each"
            )
        if not places and not self.pod_selector:
            raise ValueError("names no one; give cidr, namespace, namespaceSelector or podSelector")
        return self


class Expose(ServiceOptions):
    """Serves other instances, through a second Service whose name ends in `-external`."""

    allow_from: list[Peer] = Field(min_length=1, max_length=100)
    """Who may connect."""
    tls_secret_name: DnsName | None = None
    """A Secret with the `tls.crt` and `tls.key` to serve."""


class IngressOptions(Model):
    """What an Ingress, an HTTPRoute and a Route have in common."""

    host: DnsName
    """The name under which users reach the server. Argo CD's `url` defaults to it."""
    labels: Labels = {}
    """Labels for the object."""
    annotations: Annotations = {}
    """Annotations for the object."""


Entrance = IngressOptions  # Released under this name.


class Ingress(IngressOptions):
    """An Ingress. TLS ends there, so the server's `server.insecure` defaults to true."""

    class_name: DnsName | None = None
    """The IngressClass."""
    tls_secret_name: DnsName | None = None
    """The Secret with its certificate. Without it, the ingress controller's default."""
    tls: bool | None = None
    """False leaves the `tls` block out, for a load balancer that has the certificate itself, as on GKE."""

    @model_validator(mode="after")
    def _certificate_has_a_use(self) -> Self:
        if self.tls is False and self.tls_secret_name:
            raise ValueError("has tlsSecretName, but tls is false; drop one of the two")
        return self


class GatewayRef(Model):
    """A Gateway."""

    name: DnsName
    """Its name."""
    namespace: DnsLabel | None = None
    """Its namespace, if it is another."""
    section_name: DnsName | None = None
    """One of its listeners."""


class HttpRoute(IngressOptions):
    """A Gateway API HTTPRoute. TLS ends at the Gateway, so `server.insecure` defaults to true."""

    parent_refs: list[GatewayRef] = Field(min_length=1, max_length=32)
    """The Gateways that serve it."""


class Route(IngressOptions):
    """An OpenShift Route."""

    host: DnsName | None = None  # type: ignore[assignment]
    """The name under which users reach the server. Without it, OpenShift chooses one."""
    termination: Literal["edge", "reencrypt", "passthrough"] | None = None
    """Where TLS ends. Default: edge, which makes `server.insecure` default to true; where you set that to
    false, passthrough."""
    insecure_edge_termination_policy: Literal["Redirect", "Allow", "None"] | None = None
    """What the router does with plain HTTP. Default: Redirect."""
    destination_ca_certificate: str | None = Field(default=None, alias="destinationCACertificate")
    """For reencrypt: the CA of the server's certificate, as PEM. Without it, OpenShift issues that
    certificate, into the Secret argocd-server-tls."""

    @property
    def needs_tls_behind(self) -> bool:
        return self.termination in ("reencrypt", "passthrough")

    @model_validator(mode="after")
    def _fits_its_termination(self) -> Self:
        if self.destination_ca_certificate and self.termination != "reencrypt":
            raise ValueError("has destinationCACertificate; set termination to reencrypt, or drop it")
        if self.termination == "passthrough" and self.insecure_edge_termination_policy == "Allow":
            raise ValueError("cannot allow plain HTTP with passthrough; use Redirect or None")
        return self
