"""Reads the `ArgoCD` resource of argocd-operator and OpenShift GitOps, v1alpha1 and v1beta1."""

from argosy.argocd.customizations import WILDCARD_KEY, Kinds
from argosy.argocd.settings_keys import ARGOCD_SECRET, CM, KNOWN_HOSTS_CM, PARAMS_CM, RBAC_CM, TLS_CERTS_CM
from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    NOTIFICATIONS,
    REDIS,
    REPO_SERVER,
    SERVER,
    Workload,
)
from argosy.core.objects import Obj, canonical_json
from argosy.instances.model.defaults import INSTALLATION_ID, TRACKING_LABEL, TRACKING_METHOD
from argosy.migrate.importing import workloads
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.ingresses import read_tls
from argosy.migrate.importing.metadata import read_object, take_marks
from argosy.migrate.importing.routes import read_operators_route
from argosy.migrate.importing.workloads import ARGOCD_IMAGE, WorkloadDraft

_BLOCKS = {
    CONTROLLER: ("controller", "controller"),
    SERVER: ("server", "server"),
    REPO_SERVER: ("repo", "reposerver"),
    APPLICATION_SET_CONTROLLER: ("applicationSet", "applicationsetcontroller"),
    NOTIFICATIONS: ("notifications", "notificationscontroller"),
    REDIS: ("redis", ""),
}
"""Each workload's block, and the prefix of its parameters."""
_KEYS = {
    CM: {
        "applicationInstanceLabelKey": TRACKING_LABEL,
        "resourceTrackingMethod": TRACKING_METHOD,
        "installationID": INSTALLATION_ID,
        "banner.content": "ui.bannercontent",
        "banner.url": "ui.bannerurl",
        "banner.permanent": "ui.bannerpermanent",
        "banner.position": "ui.bannerposition",
        "controller.appSync": "timeout.reconciliation",
        "controller.respectRBAC": "resource.respectRBAC",
        "gaTrackingID": "ga.trackingid",
        "gaAnonymizeUsers": "ga.anonymizeusers",
        "helpChatURL": "help.chatUrl",
        "helpChatText": "help.chatText",
        "initialRepositories": "repositories",
        "repositoryCredentials": "repository.credentials",
        "kustomizeBuildOptions": "kustomize.buildOptions",
        "oidcConfig": "oidc.config",
        "resourceCustomizations": WILDCARD_KEY,
        "resourceExclusions": "resource.exclusions",
        "resourceInclusions": "resource.inclusions",
        "statusBadgeEnabled": "statusbadge.enabled",
        "usersAnonymousEnabled": "users.anonymous.enabled",
        "webTerminalEnabled": "exec.enabled",
    },
    PARAMS_CM: {
        "controller.processors.operation": "controller.operation.processors",
        "controller.processors.status": "controller.status.processors",
        "controller.parallelismLimit": "controller.kubectl.parallelism.limit",
        "controller.sharding.algorithm": "controller.sharding.algorithm",
        "server.insecure": "server.insecure",
    },
    RBAC_CM: {
        "rbac.policy": "policy.csv",
        "rbac.scopes": "scopes",
        "rbac.policyMatcherMode": "policy.matchMode",
    },
}
_LISTS = {
    "sourceNamespaces": "application.namespaces",
    "applicationSet.sourceNamespaces": "applicationsetcontroller.namespaces",
    "applicationSet.scmProviders": "applicationsetcontroller.allowed.scm.providers",
}
_WEBHOOKS = {
    "github.webhookSecretRef": "githubSecretRef",
    "gitlab.webhookSecretRef": "gitlabSecretRef",
    "bitbucket.webhookUUIDSecretRef": "bitbucketUUIDSecretRef",
    "bitbucketServer.webhookSecretRef": "bitbucketServerSecretRef",
    "gogs.webhookSecretRef": "gogsSecretRef",
    "azureDevOps.usernameSecretRef": "azureDevOpsUsernameSecretRef",
    "azureDevOps.passwordSecretRef": "azureDevOpsPasswordSecretRef",
}
_INGRESS_ANNOTATIONS = {
    "nginx.ingress.kubernetes.io/force-ssl-redirect": "true",
    "nginx.ingress.kubernetes.io/backend-protocol": "HTTP",
}
_OFF = {"enabled": False}
_OFF_BY_DEFAULT = {
    "ha": _OFF,
    "notifications": _OFF,
    "controller": {"sharding": _OFF},
    "server": dict.fromkeys(("autoscale", "ingress", "route"), _OFF),
}
_DEFAULT = "the operator's default"


def read_resource(harvest: Harvest, resource: Obj) -> None:
    fields = read_object(harvest, resource, "", {"spec": _OFF_BY_DEFAULT})
    spec, instance = fields["spec"], harvest.workloads(f"ArgoCD {resource['metadata']['name']}")
    for block, entries in take_marks(fields["metadata"]).items():
        for key, value in entries.items():
            instance.put(("metadata", block, key), value, f"metadata.{block}[{key}]")
    if harvest.namespace == "openshift-gitops":
        instance.put("spec.scope", "Cluster", _DEFAULT)
    else:
        harvest.remark(
            "scope", "if the operator lets this Argo CD manage the cluster, set spec.scope: Cluster"
        )
    _read_settings(harvest, spec)
    _read_customizations(harvest, spec)
    _read_workloads(harvest, spec)
    for place, config_map in (
        ("extraConfig", CM),
        ("cmdParams", PARAMS_CM),
        ("tls.initialCerts", TLS_CERTS_CM),
    ):
        for key, value in (spec.take(place, dict) or {}).items():
            harvest.set(config_map, key, value, f"{spec.name(place)}[{key}]")
    _read_entrances(harvest, spec["server"], resource["metadata"]["name"])
    if spec.peek("rbac.defaultPolicy") != "":
        default = spec.take("rbac.defaultPolicy", str) or "role:readonly"
        harvest.set(RBAC_CM, "policy.default", default, spec.name("rbac.defaultPolicy"))
    harvest.assume(CM, "server.rbac.disableApplicationFineGrainedRBACInheritance", "false", _DEFAULT)
    harvest.assume(PARAMS_CM, "controller.resource.health.persist", "true", _DEFAULT)


def _read_settings(harvest: Harvest, spec: Fields) -> None:
    for config_map, keys in _KEYS.items():
        for place, key in keys.items():
            if (value := spec.take(place, str, int)) is not None:
                harvest.set(config_map, key, value, spec.name(place))
    for place, key in _LISTS.items():
        if items := spec.take(place, list):
            harvest.set(PARAMS_CM, key, ",".join(map(str, items)), spec.name(place))
    for theirs, ours in _WEBHOOKS.items():
        if ref := spec.take(f"webhookSecrets.{theirs}", dict):
            harvest.config.put(f"spec.webhooks.{ours}", ref, spec.name(f"webhookSecrets.{theirs}"))
    if spec.take("disableAdmin", bool):
        harvest.set(CM, "admin.enabled", False, spec.name("disableAdmin"))
    for entry in spec.items("kustomizeVersions"):
        harvest.set(CM, f"kustomize.path.{entry.take('version')}", entry.take("path"), entry.name())
    for user in spec.items("localUsers"):
        source, key = user.name(), f"accounts.{user.take('name')}"
        rights = {"apiKey": user.take("apiKey", bool) is not False, "login": user.take("login", bool)}
        harvest.set(CM, key, ", ".join(filter(rights.get, rights)), source)
        harvest.set(CM, f"{key}.enabled", user.take("enabled", bool) is not False, source)
        harvest.remark(source, "Argosy neither issues nor renews its token")
    if hosts := spec.take("initialSSHKnownHosts.keys", str):
        harvest.set(KNOWN_HOSTS_CM, "ssh_known_hosts", hosts, spec.name("initialSSHKnownHosts"))


def _read_customizations(harvest: Harvest, spec: Fields) -> None:
    def add(aspect: str, kinds: Kinds, value: object, source: str) -> None:
        key = kinds.own_key(aspect) or f"{WILDCARD_KEY}.{aspect}.{kinds.entry.replace('/', '_')}"
        text = value if isinstance(value, str) else canonical_json(value)
        harvest.set(CM, key, text, f"{source}[{kinds.entry}]")

    for aspect, place, field in (
        ("health", "resourceHealthChecks", "check"),
        ("actions", "resourceActions", "action"),
        ("ignoreDifferences", "resourceIgnoreDifferences.resourceIdentifiers", "customization"),
    ):
        for entry in spec.items(place):
            kinds = Kinds(str(entry.take("group") or ""), str(entry.take("kind")))
            add(aspect, kinds, entry.take(field), spec.name(place))
    if everywhere := spec.take("resourceIgnoreDifferences.all", dict):
        add("ignoreDifferences", Kinds("*", "*"), everywhere, spec.name("resourceIgnoreDifferences"))


def _read_workloads(harvest: Harvest, spec: Fields) -> None:
    instance = harvest.workloads("")
    if image := _image(spec, ARGOCD_IMAGE):
        workloads.set_image(harvest, image, spec.name("version"))
    else:
        harvest.remark(
            spec.name("version"), "without it the version is the operator's; set spec.version to that"
        )
    dex = spec["sso.dex" if spec.peek("sso.dex") else "dex"]
    on = {
        APPLICATION_SET_CONTROLLER: spec.peek("applicationSet") is not None,
        NOTIFICATIONS: False,
        DEX: bool(dex.peek()),
    }
    for workload, (block, prefix) in (_BLOCKS | {DEX: ("", "")}).items():
        own = spec[block] if block else dex
        enabled = own.take("enabled", bool)
        enabled = on.get(workload, True) and not own.peek("remote") if enabled is None else enabled
        draft = WorkloadDraft(harvest, workload, own.name())
        if enabled == (workload is NOTIFICATIONS):
            draft.set("enabled", enabled, own.name("enabled"))
        if workload in (REDIS, REPO_SERVER) and (remote := own.take("remote", str)):
            draft.set("enabled", False, own.name("remote"))
            workloads.locate(harvest, workload, remote, own.name("remote"))
        elif enabled:
            draft.copy(spec["nodePlacement"], "nodeSelector", "tolerations")
            _read_workload(harvest, draft, own, prefix)
    _read_dex(harvest, spec, dex)
    for theirs, ours in (
        ("imagePullPolicy", "images.pullPolicy"),
        ("networkPolicy.enabled", "networkPolicies.enabled"),
        ("monitoring.enabled", "monitoring.enabled"),
    ):
        if (value := spec.take(theirs)) is not None:
            instance.put(f"spec.{ours}", value, spec.name(theirs))
    spec.explain("ha", "use spec.profile: ha, with a redis of your own in spec.locations")


def _read_workload(harvest: Harvest, draft: WorkloadDraft, own: Fields, prefix: str) -> None:
    draft.copy(own, "replicas", "resources", "env", "volumes", "volumeMounts", "initContainers")
    draft.copy(own, podLabels="labels", podAnnotations="annotations", args="extraCommandArgs")
    draft.copy(own, args="extraRepoCommandArgs")
    draft.add_sidecars(own.maps("sidecarContainers"), own.name("sidecarContainers"))
    draft.set("image", _image(own, _default_image(draft.workload)), own.name("image"))
    for theirs, ours in (("logLevel", "level"), ("logFormat", "format"), ("logformat", "format")):
        if prefix and (text := own.take(theirs, str)):
            harvest.set(PARAMS_CM, f"{prefix}.log.{ours}", text, own.name(theirs))
    if seconds := own.take("execTimeout", int):
        draft.extend(
            "env", [{"name": "ARGOCD_EXEC_TIMEOUT", "value": f"{seconds}s"}], own.name("execTimeout")
        )
    if own.take("sharding.enabled", bool):
        draft.copy(own, shards="sharding.replicas")
    if draft.workload is SERVER:
        draft.set("service.type", own.take("service.type"), own.name("service.type"))


def _default_image(workload: Workload) -> str:
    return {REDIS: "docker.io/library/redis", DEX: "ghcr.io/dexidp/dex"}.get(workload, ARGOCD_IMAGE)


def _image(block: Fields, default: str) -> str | None:
    if not (version := block.take("version", str)):
        return None
    return f"{block.take('image', str) or default}{'@' if ':' in version else ':'}{version}"


def _read_dex(harvest: Harvest, spec: Fields, dex: Fields) -> None:
    if spec.peek("sso.provider") == "dex":
        spec.take("sso.provider")
    if config := dex.take("config", str):
        harvest.set(CM, "dex.config", config, dex.name("config"))
    if dex.take("openShiftOAuth", bool):
        why = "the operator writes that connector into argocd-cm; import it with --from-cluster"
        harvest.lose(dex.name("openShiftOAuth"), why)


def _read_entrances(harvest: Harvest, server: Fields, name: str) -> None:
    host, ingress, route = server.peek("host"), server["ingress"], server["route"]
    is_url = host and harvest.assume(CM, "url", f"https://{host}", server.name("host"))
    if is_url or True in (ingress.peek("enabled"), route.peek("enabled")):
        server.settle("host")
    server.explain("host", "it has no effect beside another url", lost=False)
    if ingress.take("enabled", bool):
        fields = {
            "host": host or name,
            "className": ingress.take("ingressClassName"),
            **(read_tls(ingress, "tls", host) if ingress.peek("tls") else {"tlsSecretName": ARGOCD_SECRET}),
            "annotations": ingress.take("annotations") or _INGRESS_ANNOTATIONS,
        }
        workloads.expose(harvest, "ingress", fields, ingress.name())
    if route.take("enabled", bool):
        read_operators_route(harvest, host, server)
