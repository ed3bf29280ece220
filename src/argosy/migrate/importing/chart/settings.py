"""What the chart writes into Argo CD's ConfigMaps and Secrets."""

from argosy.argocd.settings_keys import CM, GPG_KEYS_CM, KNOWN_HOSTS_CM, PARAMS_CM, RBAC_CM, TLS_CERTS_CM
from argosy.argocd.tracking import CHART_TRACKING_LABEL
from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.objects import canonical_json
from argosy.instances.model.defaults import TRACKING_LABEL
from argosy.migrate.importing.chart.ignored import is_created
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest, Registration
from argosy.migrate.importing.workloads import as_text
from argosy.settings.yaml_text import write_yaml

_MAPS = {
    "configs.cm": CM,
    "server.config": CM,
    "configs.params": PARAMS_CM,
    "configs.rbac": RBAC_CM,
    "server.rbacConfig": RBAC_CM,
    "configs.tlsCerts.data": TLS_CERTS_CM,
    "configs.tls.certificates": TLS_CERTS_CM,
    "configs.gpgKeys": GPG_KEYS_CM,
    "configs.gpg.keys": GPG_KEYS_CM,
    "configs.knownHosts.data": KNOWN_HOSTS_CM,
}
"""Of two for one ConfigMap, the later wins."""
_WEBHOOKS = {
    "githubSecret": "githubSecretRef",
    "gitlabSecret": "gitlabSecretRef",
    "bitbucketServerSecret": "bitbucketServerSecretRef",
    "bitbucketUUID": "bitbucketUUIDSecretRef",
    "gogsSecret": "gogsSecretRef",
    "azureDevops.username": "azureDevOpsUsernameSecretRef",
    "azureDevops.password": "azureDevOpsPasswordSecretRef",
}
_LOGGERS = {
    "controller": "controller",
    "server": "server",
    "repoServer": "reposerver",
    "applicationSet": "applicationsetcontroller",
    "notifications": "notificationscontroller",
}
_REGISTRATIONS = {"repositories": "repository", "credentialTemplates": "repo-creds"}
_CLUSTER_KEYS = ("server", "config", "namespaces", "clusterResources", "project", "shard")
_DEFAULT = "the chart's default"


def read_settings(harvest: Harvest, values: Fields) -> None:
    for place, config_map in _MAPS.items():
        values.explain(f"{place}.annotations", "add them with a patch")
        for key, entry in values.entries(place).items():
            # The chart leaves an empty value out of argocd-cm, but not out of the parameters.
            is_written = entry.peek() is not None and (entry.peek() != "" or config_map == PARAMS_CM)
            if is_written and key not in ("create", "annotations"):
                harvest.set(config_map, key, entry.peek(), f"{values.name(place)}[{key}]")
                entry.settle()
    if is_created(values, "cm"):
        _read_presets(harvest, values)
    if is_created(values, "params"):
        _read_logging(harvest, values)
    hosts, extra = (values.take(f"configs.ssh.{key}", str) for key in ("knownHosts", "extraHosts"))
    if hosts and "github.com" not in hosts:
        harvest.remark(values.name("configs.ssh.knownHosts"), "an instance knows the public Git hosts too")
    if hosts or extra:
        text = "\n".join(filter(None, (hosts, extra)))
        harvest.set(KNOWN_HOSTS_CM, "ssh_known_hosts", text, values.name("configs.ssh"))
    _read_notifications(harvest, values)
    _read_secrets(harvest, values["configs.secret"])
    _read_repositories(harvest, values["configs"])
    _read_clusters(harvest, values["configs.clusterCredentials"])


def _read_presets(harvest: Harvest, values: Fields) -> None:
    label = values.entries("configs.cm").get(TRACKING_LABEL)
    if label is None:
        harvest.assume(CM, TRACKING_LABEL, CHART_TRACKING_LABEL, _DEFAULT)
    else:
        label.settle()  # An empty one takes the chart's away.
    domain = values["global.domain"]
    domain.explain("", "it has no effect beside another url", lost=False)
    if domain.peek() and harvest.assume(CM, "url", f"https://{domain.peek()}", domain.name()):
        domain.settle()


def _read_logging(harvest: Harvest, values: Fields) -> None:
    """The chart logs text, where Argo CD alone logs JSON."""
    for aspect in ("level", "format"):
        own, shared = values[f"notifications.log{aspect.title()}"], values[f"global.logging.{aspect}"]
        if values.peek("notifications.enabled") is not False and own.take("", str):
            harvest.set(PARAMS_CM, f"notificationscontroller.log.{aspect}", own.peek(), own.name())
        text = shared.take("", str) or shared.default()
        for logger in _LOGGERS.values() if text != "info" else ():
            harvest.assume(PARAMS_CM, f"{logger}.log.{aspect}", text, shared.name())


def _read_notifications(harvest: Harvest, values: Fields) -> None:
    given = values["notifications"]
    if given.peek("enabled") is False:
        return
    if given.peek("cm.create") is False:
        for place in ("argocdUrl", "context", "notifiers", "subscriptions", "templates", "triggers"):
            given.set_aside(place, "the chart does not create argocd-notifications-cm")
    for place in ("notifiers", "templates", "triggers"):
        for key, entry in given.entries(place).items():
            if text := entry.take("", str):
                harvest.set(NOTIFICATIONS_CM, key, text, entry.name())
    if subscriptions := given.take("subscriptions", list, str):
        text = subscriptions if isinstance(subscriptions, str) else write_yaml(subscriptions)
        harvest.set(NOTIFICATIONS_CM, "subscriptions", text, given.name("subscriptions"))
    url, domain = given.take("argocdUrl", str), values.peek("global.domain")
    if not url and domain and harvest.settings[NOTIFICATIONS_CM]:
        url = f"https://{domain}"
    if context := ({"argocdUrl": url} if url else {}) | (given.take("context", dict) or {}):
        harvest.set(NOTIFICATIONS_CM, "context", write_yaml(context), given.name("context"))


def _read_secrets(harvest: Harvest, secret: Fields) -> None:
    if not (secret.peek("azureDevops.username") and secret.peek("azureDevops.password")):
        secret.set_aside("azureDevops", "the chart needs both username and password")
    for theirs, ours in _WEBHOOKS.items():
        if text := secret.take(theirs, str, int):
            source = secret.name(theirs)
            harvest.config.put(f"spec.webhooks.{ours}", harvest.hide(theirs, str(text), source), source)
    for key in ("extra", "argocdServerAdminPassword", "argocdServerAdminPasswordMtime"):
        secret.explain(key, "keep it in argocd-secret, as `adopt` does")


def _read_repositories(harvest: Harvest, configs: Fields) -> None:
    for place, kind in _REGISTRATIONS.items():
        for name, entry in configs.entries(place).items():
            entry.explain("", "it is not a map")
            if data := entry.take("", dict):
                texts = {key: as_text(value) for key, value in data.items()}
                harvest.registrations.append(
                    Registration(kind, name, texts, f"{configs.name(place)}[{name}]")
                )


def _read_clusters(harvest: Harvest, clusters: Fields) -> None:
    """Before 7.0 they were a list."""
    for name, entry in (clusters.entries() or {each.take("name"): each for each in clusters.items()}).items():
        given = {key: value for key in _CLUSTER_KEYS if (value := entry.take(key)) is not None}
        data = {
            key: canonical_json(value) if key == "config" else as_text(value) for key, value in given.items()
        }
        metadata = {block: entry.take(block, dict) or {} for block in ("labels", "annotations")}
        entry.explain("", "the chart ignores it", lost=False)
        source = f"{clusters.name()}[{name}]"
        harvest.registrations.append(Registration("cluster", str(name), data, source, {}, metadata))
