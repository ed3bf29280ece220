"""Ingress to the server: an Ingress, an HTTPRoute or an OpenShift Route."""

from collections.abc import Iterator

from argosy.argocd.workloads import SERVER
from argosy.core.apikinds import HTTP_ROUTE, INGRESS, OPENSHIFT_ROUTE
from argosy.core.findings import Finding, failure, warning
from argosy.core.objects import ApiKind, Obj, without_none
from argosy.instances.context import Context
from argosy.instances.model.exposure import HttpRoute, Ingress, IngressOptions, Route

_SERVING_CERTIFICATE = {"service.beta.openshift.io/serving-cert-secret-name": "argocd-server-tls"}


def ingress_objects(context: Context) -> list[Obj]:
    if not context.spec.runs(SERVER):
        return []
    server, plain = context.spec.server, _is_plain(context)
    made = []
    if server.ingress:
        made.append(_new(context, INGRESS, server.ingress, _ingress(server.ingress, plain)))
    if server.http_route and context.world.serves(HTTP_ROUTE):
        made.append(_new(context, HTTP_ROUTE, server.http_route, _http_route(server.http_route, plain)))
    if server.route and context.world.serves(OPENSHIFT_ROUTE):
        made.append(_new(context, OPENSHIFT_ROUTE, server.route, _route(server.route, plain)))
    return made


def ingress_findings(context: Context) -> Iterator[Finding]:
    server = context.spec.server
    asked = (("httpRoute", server.http_route, HTTP_ROUTE), ("route", server.route, OPENSHIFT_ROUTE))
    for field, options, api_kind in asked:
        if options and context.spec.runs(SERVER) and not context.world.serves(api_kind):
            problem = f"this cluster has no {api_kind.kind} ({api_kind.api_version})"
            remedy = "install that API, or use spec.server.ingress"
            yield failure(("spec", "server", field), problem, remedy, "KindNotServed")
    route, plain = server.route, _is_plain(context)
    if route and route.termination and context.spec.runs(SERVER) and route.needs_tls_behind == plain:
        problem = f"{route.termination} cannot reach a server that speaks {'plain HTTP' if plain else 'TLS'}"
        remedy = f"set the parameter server.insecure to {str(not plain).lower()}, or change the termination"
        yield warning(("spec", "server", "route", "termination"), problem, remedy)


def service_annotations(route: Route | None) -> dict[str, str]:
    """Unless it is told another CA, the router trusts only certificates that OpenShift issued."""
    issued = route and route.termination == "reencrypt" and not route.destination_ca_certificate
    return _SERVING_CERTIFICATE if issued else {}


def _is_plain(context: Context) -> bool:
    return context.params.get("server.insecure") == "true"


def _new(context: Context, api_kind: ApiKind, options: IngressOptions, spec: Obj) -> Obj:
    return api_kind.new(
        SERVER.name,
        context.namespace,
        labels=options.labels | SERVER.labels,
        annotations=options.annotations,
        spec=without_none(spec),
    )


def _ingress(ingress: Ingress, plain: bool) -> Obj:
    backend = {"service": {"name": SERVER.name, "port": {"name": "http" if plain else "https"}}}
    paths = [{"path": "/", "pathType": "Prefix", "backend": backend}]
    tls = [without_none({"hosts": [ingress.host], "secretName": ingress.tls_secret_name})]
    return {
        "ingressClassName": ingress.class_name,
        "rules": [{"host": ingress.host, "http": {"paths": paths}}],
        "tls": None if ingress.tls is False else tls,
    }


def _http_route(route: HttpRoute, plain: bool) -> Obj:
    return {
        "parentRefs": [parent.dump() for parent in route.parent_refs],
        "hostnames": [route.host],
        "rules": [{"backendRefs": [{"name": SERVER.name, "port": 80 if plain else 443}]}],
    }


def _route(route: Route, plain: bool) -> Obj:
    tls = {
        "termination": route.termination or ("edge" if plain else "passthrough"),
        "insecureEdgeTerminationPolicy": route.insecure_edge_termination_policy or "Redirect",
        "destinationCACertificate": route.destination_ca_certificate,
    }
    return {
        "host": route.host,
        "to": {"kind": "Service", "name": SERVER.name},
        "port": {"targetPort": "http" if plain else "https"},
        "tls": without_none(tls),
    }
