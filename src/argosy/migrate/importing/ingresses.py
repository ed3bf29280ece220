"""An Ingress or an HTTPRoute. An instance's has one host, and leads all of it to the server."""

from typing import Any

from argosy.core.objects import Obj, without_none
from argosy.migrate.importing.fields import Fields

ONE_HOST = "an instance has one host; add a patch"
_ONE_PATH = "an instance leads every path to its server; add a patch"


def read_ingress(spec: Fields, service: str) -> Obj:
    fields = {"className": spec.take("ingressClassName")}
    rules = spec.items("rules")
    for rule in rules[:1]:
        fields["host"] = rule.take("host")
        rule.explain("http", _ONE_PATH)
        for path in rule.items("http.paths"):
            if path.peek("backend.service.name") == service and path.peek("path") in (None, "/", "/*"):
                path.settle("path", "pathType", "backend")
    spec.explain("rules", ONE_HOST)
    return fields | read_tls(spec, "tls", fields.get("host"))


def read_tls(ingress: Fields, place: str, host: Any) -> Obj:
    for entry in ingress.items(place)[:1]:
        entry.expect("hosts", [host])
        ingress.explain(place, ONE_HOST)
        return {"tlsSecretName": entry.take("secretName")}
    return {"tls": False}


def read_http_route(spec: Fields, service: str | None = None) -> Obj:
    spec.explain("rules", _ONE_PATH)
    for rule in spec.items("rules"):
        rule.expect("matches", [{"path": {"type": "PathPrefix", "value": "/"}}], [])
        for backend in rule.items("backendRefs"):
            if backend.peek("name") == service:
                backend.settle()
    return {
        "host": first_host(spec, "hostnames"),
        "parentRefs": list(map(_gateway, spec.items("parentRefs"))),
    }


def first_host(ingress: Fields, place: str) -> Any:
    ingress.explain(place, ONE_HOST)
    return next((host.take("", str) for host in ingress.items(place)), None)


def _gateway(parent: Fields) -> Obj:
    parent.expect("group", "gateway.networking.k8s.io")
    parent.expect("kind", "Gateway")
    return without_none({key: parent.take(key) for key in ("name", "namespace", "sectionName")})
