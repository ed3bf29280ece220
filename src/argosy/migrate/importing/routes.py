"""An OpenShift Route, whichever source describes it. TLS must end where it ended before."""

from argosy.argocd.workloads import SERVER
from argosy.core.objects import Obj
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.workloads import WorkloadDraft, expose

_POLICY = "insecureEdgeTerminationPolicy"
_OWN_CERTIFICATE = (
    "OpenShift issues the server's certificate into Secret argocd-server-tls, so delete the old Service's "
    "when you switch; if that Secret is your own, the operator chose passthrough, so set that termination"
)


def read_route(harvest: Harvest, route: Obj, spec: Fields, source: str) -> None:
    """`route` has the host, labels and annotations, and `spec` the rest, in a Route's own terms."""
    if not spec.peek("tls"):
        harvest.lose(f"{source} (no TLS)", "an instance's Route has TLS; plain HTTP stays allowed beside it")
        route = route | {"termination": "edge", _POLICY: "Allow"}
    _expose(harvest, route | _tls(spec["tls"]), spec, source)


def read_operators_route(harvest: Harvest, host: str | None, server: Fields) -> None:
    """Without a `tls` block, argocd-operator chooses the termination."""
    spec = server["route"]
    route = {"host": host, "labels": spec.take("labels"), "annotations": spec.take("annotations")}
    if not spec.peek("tls.termination"):
        route["termination"] = "edge" if server.peek("insecure") is True else "reencrypt"
        if route["termination"] == "reencrypt":
            harvest.remark(spec.name(), _OWN_CERTIFICATE)
    _expose(harvest, route | _tls(spec["tls"]), spec, spec.name())


def read_charts_route(harvest: Harvest, route: Obj, values: Fields) -> None:
    policy = values.take("termination_policy", str) or "None"
    tls = {"termination": values.take("termination_type", str) or "passthrough", _POLICY: policy}
    expose(harvest, "route", route | tls, values.name())


def _tls(tls: Fields) -> Obj:
    if not tls.peek():
        return {}
    fields = {key: value for key in ("termination", "destinationCACertificate") if (value := tls.take(key))}
    return fields | {_POLICY: tls.take(_POLICY) or "None"}


def _expose(harvest: Harvest, route: Obj, spec: Fields, source: str) -> None:
    expose(harvest, "route", route, source)
    server = WorkloadDraft(harvest, SERVER, source)
    if (path := spec.take("path", str)) is not None:
        server.patch("Route", {"spec": {"path": path}}, spec.name("path"))
    if (wildcards := spec.take("wildcardPolicy", str)) not in (None, "None"):
        server.patch("Route", {"spec": {"wildcardPolicy": wildcards}}, spec.name("wildcardPolicy"))
    if secret := spec.take("tls.externalCertificate", dict):
        merge = {"spec": {"tls": {"externalCertificate": secret}}}
        server.patch("Route", merge, spec.name("tls.externalCertificate"))
    for key in ("certificate", "key", "caCertificate"):
        if spec.take(f"tls.{key}"):
            remedy = "put the certificate into a Secret, and patch the Route's tls.externalCertificate"
            harvest.lose(spec.name(f"tls.{key}"), f"a private key has no place in a resource; {remedy}")
    if spec.take("alternateBackends"):
        harvest.lose(spec.name("alternateBackends"), "an instance's Route leads to its server alone")
