"""The way to the server is the same after an import."""

import pytest

from argosy.core.apikinds import OPENSHIFT_ROUTE
from argosy.core.objects import ApiKind, annotations_of
from tests.migrate.outcome import Outcome, deployment, settings

POLICY = "insecureEdgeTerminationPolicy"


def resource(**server):
    return ApiKind("argoproj.io/v1beta1", "ArgoCD").new("cd", "gitops", spec={"server": server})


def manifests(**spec):
    route = OPENSHIFT_ROUTE.new("argocd-server", "argocd", spec={"to": {"name": "argocd-server"}, **spec})
    names = ("argocd-server", "argocd-repo-server", "argocd-redis")
    return [settings(), route, *map(deployment, names)]


def lost_of_route(result):
    return [key for key in result.lost if "route" in key.lower()]


def route_of(result):
    return result.get("Route", "argocd-server")["spec"]


@pytest.mark.parametrize("termination", ["edge", "reencrypt", "passthrough"])
@pytest.mark.parametrize("source", ["resource", "manifests", "values"])
def test_a_route_keeps_its_termination(source, termination):
    tls, plain = {"termination": termination, POLICY: "None"}, termination == "edge"
    params = {"server.insecure": str(plain).lower()}
    chart = {"route": {"enabled": True, "termination_type": termination}}
    documents = {
        "resource": [resource(insecure=plain, route={"enabled": True, "tls": {"termination": termination}})],
        "manifests": [settings("argocd-cmd-params-cm", **params), *manifests(tls=tls)],
        "values": [{"configs": {"params": params}, "server": chart}],
    }

    result = Outcome(documents[source])

    assert route_of(result)["tls"] == tls
    assert params.items() <= result.data("argocd-cmd-params-cm").items()
    assert lost_of_route(result) == []


@pytest.mark.parametrize(
    ("document", "termination", "policy"),
    [
        (resource(route={"enabled": True}), "reencrypt", "Redirect"),
        (resource(route={"enabled": True}, insecure=True), "edge", "Redirect"),
        ({"server": {"route": {"enabled": True}}}, "passthrough", "None"),
    ],
)
def test_a_route_that_names_no_termination_gets_that_of_its_tool(document, termination, policy):
    assert route_of(Outcome([document]))["tls"] == {"termination": termination, POLICY: policy}


def test_the_rest_of_a_route_is_carried_over_or_named():
    tls = {"termination": "reencrypt", POLICY: "Allow", "externalCertificate": {"name": "cd-tls"}}
    tls["destinationCACertificate"] = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"

    result = Outcome(manifests(tls=tls | {"key": "hunter2"}, path="/cd", wildcardPolicy="Subdomain"))

    assert {"tls": tls, "path": "/cd", "wildcardPolicy": "Subdomain"}.items() <= route_of(result).items()
    assert lost_of_route(result) == ["Route argocd-server spec.tls.key"]
    assert lost_of_route(Outcome(manifests())) == ["Route argocd-server (no TLS)"]


def test_the_operators_ingress_has_its_defaults():
    result = Outcome([resource(ingress={"enabled": True})])

    ingress = result.get("Ingress", "argocd-server")
    assert ingress["spec"]["tls"] == [{"hosts": ["cd"], "secretName": "argocd-secret"}]
    assert annotations_of(ingress)["nginx.ingress.kubernetes.io/force-ssl-redirect"] == "true"
    assert (result.data("argocd-cm")["url"], result.lost) == ("https://cd", {})
