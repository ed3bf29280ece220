"""What is wrong or unwise in an instance's own spec."""

import re
from collections.abc import Iterator

from argosy.argocd.application_set_policy import OVERRIDE, POLICY
from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    REDIS,
    REPO_SERVER,
    SERVER,
    Workload,
)
from argosy.core.findings import Finding, error, warning
from argosy.core.world import World
from argosy.instances.model import ArgoCDInstance, InstanceSpec
from argosy.instances.network import exposure_of
from argosy.instances.resolver import DEPENDENCIES, Endpoint, given_locations, resolve
from argosy.instances.wiring import LOCATING

_OTHER_INSTANCES_REDIS = re.compile(r"argocd-redis(-external)?\.([a-z0-9-]+)[.:]")
# Without an address, a location can only choose a database or ask for verification.
_FOR_OWN_SERVICE = {"database", "ca_secret_ref", "tls_secret_name"}
# The flags and variables for those parameters by which Argosy itself goes.
_HEEDED_PARAMETERS = {
    word: key
    for key, words in {
        "server.rootpath": ("--rootpath", "ARGOCD_SERVER_ROOTPATH"),
        "hydrator.enabled": ("--hydrator-enabled", "ARGOCD_HYDRATOR_ENABLED"),
        POLICY: ("--policy", "ARGOCD_APPLICATIONSET_CONTROLLER_POLICY"),
        OVERRIDE: ("--enable-policy-override", "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE"),
    }.items()
    for word in words
}


def check_instance(instance: ArgoCDInstance, world: World) -> list[Finding]:
    """Each once, although several workloads may share the location that it is about."""
    return list(dict.fromkeys(_findings(instance)))


def _findings(instance: ArgoCDInstance) -> Iterator[Finding]:
    spec = instance.spec
    if not spec.running:
        yield error("spec", "every workload is switched off", "switch one on, or delete the instance")
    if spec.channel and spec.version:
        remedy = "remove version to follow the channel, or channel to stay at that version"
        yield error("spec.channel", "cannot stand beside version", remedy)
    if spec.channel and spec.images.argocd:
        yield warning(
            "spec.images.argocd", "does not follow the channel", "for a mirror, use images.registry"
        )
    if spec.accept_namespaces is not None and spec.scope == "Cluster":
        yield warning("spec.acceptNamespaces", "has no effect with scope Cluster", "remove one of the two")
    for workload in spec.running:
        for dependency in DEPENDENCIES.get(workload, ()):
            yield from _location_findings(instance, workload, resolve(spec, workload, dependency, {}))
        yield from _bypasses(spec, workload)
        yield from _exposure_findings(spec, workload)
    yield from _redis_findings(spec)
    yield from _unused_exposure(spec)


def _unused_exposure(spec: InstanceSpec) -> Iterator[Finding]:
    exposure = {
        (REPO_SERVER, "expose"): spec.repo_server.expose,
        (REDIS, "expose"): spec.redis.expose,
        (SERVER, "ingress"): spec.server.ingress,
        (SERVER, "httpRoute"): spec.server.http_route,
        (SERVER, "route"): spec.server.route,
    }
    for (workload, field), given in exposure.items():
        if given and not spec.runs(workload):
            problem = f"has no effect, as {workload.key} is switched off"
            yield warning(("spec", workload.key, field), problem, "remove it")


def _location_findings(instance: ArgoCDInstance, workload: Workload, endpoint: Endpoint) -> Iterator[Finding]:
    spec, dependency = instance.spec, endpoint.dependency
    if endpoint.remote:
        yield from _remote_findings(endpoint, instance.namespace)
    elif spec.runs(dependency):
        allowed = {"database"} if dependency is REDIS else _FOR_OWN_SERVICE
        for name in sorted(endpoint.origins.keys() - allowed):
            problem = f"does not apply to the instance's own {dependency.key}"
            yield error(endpoint.path_of(name), problem, "give an address beside it, or remove it")
    elif dependency is not DEX:
        by_profile = spec.workload(dependency).enabled is None
        cause = f"the {spec.profile} profile runs none" if by_profile else "that is switched off"
        yield error(
            "spec.profile" if by_profile else ("spec", dependency.key, "enabled"),
            f"{workload.key} needs {dependency.key}, but {cause} and it has no location",
            f"set spec.{dependency.key}.enabled to true, or give spec.locations.{dependency.key}.address",
            "DependencyMissing",
        )


def _remote_findings(endpoint: Endpoint, namespace: str) -> Iterator[Finding]:
    path = endpoint.path_of("sentinel" if endpoint.sentinel else "address")
    if endpoint.dependency is REPO_SERVER and not endpoint.tls:
        problem = "repository credentials travel to this repo server without TLS"
        yield warning(path, problem, "use TLS, unless a service mesh encrypts them", "Unencrypted")
    elif endpoint.tls and not endpoint.verified:
        remedy = "add tlsSecretName" if endpoint.dependency is DEX else "add caSecretRef"
        remedy += ", and remove insecureSkipVerify" if endpoint.insecure_skip_verify else ""
        yield warning(path, f"TLS to {endpoint.place} is unverified", remedy, "UnverifiedTLS")
    shared = _OTHER_INSTANCES_REDIS.match(endpoint.address)
    if shared and shared[2] != namespace and endpoint.database == 0:
        problem = f"the instance in {shared[2]} uses database 0 too, so apps of one name overwrite each other"
        yield warning(path, problem, "choose another database", "SharedDatabase")


def _bypasses(spec: InstanceSpec, workload: Workload) -> Iterator[Finding]:
    """An address or a parameter given behind Argosy's back would make status and these checks lie."""
    given = spec.workload(workload)
    words = {("env", i): variable.name for i, variable in enumerate(given.env)}
    words |= {("args", i): argument.partition("=")[0] for i, argument in enumerate(given.args)}
    for path, word in words.items():
        if dependency := LOCATING.get(word):
            remedy = f"use spec.locations.{dependency.key}"
            yield error(("spec", workload.key, *path), f"{word} says where {dependency.key} is", remedy)
        elif key := _HEEDED_PARAMETERS.get(word):
            problem = f"Argosy does not see {word}, and goes by the parameter {key}"
            yield warning(("spec", workload.key, *path), problem, "set that in an ArgoCDConfig instead")


def _exposure_findings(spec: InstanceSpec, workload: Workload) -> Iterator[Finding]:
    expose, path = exposure_of(spec, workload), ("spec", workload.key, "expose")
    if expose is None:
        return
    if workload is REPO_SERVER:
        problem = "a repo server authenticates no one: whoever reaches it can use it and read its cache"
        yield warning(path, problem, "keep allowFrom narrow", "Unauthenticated")
    elif expose.type != "ClusterIP" and not expose.tls_secret_name:
        problem = "redis' password and the cached manifests leave the cluster without TLS"
        yield warning(path, problem, "add tlsSecretName", "Unencrypted")
    if not spec.network_policies.enabled:
        yield warning((*path, "allowFrom"), "is not enforced", "switch spec.networkPolicies on")


def _redis_findings(spec: InstanceSpec) -> Iterator[Finding]:
    own = ("spec", APPLICATION_SET_CONTROLLER.key, "locations", "redis")
    if own in given_locations(spec, APPLICATION_SET_CONTROLLER, REDIS):
        yield warning(own, "has no effect: the ApplicationSet controller does not use redis", "", "Unused")
    if spec.profile == "ha" and spec.runs(REDIS):
        problem = "the instance's own redis is a single Pod"
        yield warning("spec.redis.enabled", problem, "for high availability, give spec.locations.redis")
    if spec.runs(SERVER) and spec.runs(CONTROLLER):
        server, controller = (resolve(spec, reader, REDIS, {}) for reader in (SERVER, CONTROLLER))
        if (server.place, server.database) != (controller.place, controller.database):
            problem = (
                "the server reads another redis than the controller writes, so it shows no resource trees"
            )
            yield warning("spec.server", problem, "give both the same one", "SplitCache")
