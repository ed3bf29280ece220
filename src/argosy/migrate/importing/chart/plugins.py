"""A plugin in `configs.cmp`, with the sidecar that runs it, becomes a ConfigManagementPlugin."""

from dataclasses import dataclass, field

from argosy.argocd.settings_keys import GPG_KEYS_CM, KNOWN_HOSTS_CM, TLS_CERTS_CM
from argosy.core.objects import Obj, dig, without_none
from argosy.migrate.importing.chart.templates import Templates
from argosy.migrate.importing.containers import Concealer
from argosy.migrate.importing.drafts import Draft
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.settings.plugins.sidecar import BINARY_DIR, CONFIG_DIR, SOCKET_DIR

_CMP_CM = "argocd-cmp-cm"
_SIDECAR_FIELDS = ("image", "imagePullPolicy", "env", "envFrom", "resources", "securityContext")
_CHARTS_VOLUMES = {
    name: {"name": name, "configMap": {"name": config_map}}
    for name, config_map in (
        ("ssh-known-hosts", KNOWN_HOSTS_CM),
        ("tls-certs", TLS_CERTS_CM),
        ("gpg-keys", GPG_KEYS_CM),
    )
}
_SAME_IN_A_COPY = (
    "configMap",
    "secret",
    "projected",
    "downwardAPI",
    "hostPath",
    "nfs",
    "persistentVolumeClaim",
)


@dataclass
class Plugins:
    sidecars: list[Obj] = field(default_factory=list)
    """As they are given."""
    volumes: set[str] = field(default_factory=set)
    """The names of those that only these sidecars mount."""


def read_plugins(harvest: Harvest, values: Fields, templates: Templates) -> Plugins:
    repo_server, plugins = values["repoServer"], Plugins()
    sidecars = repo_server.items("extraContainers")
    lists = (values.items("global.extraVolumes"), repo_server.items("volumes"))
    volumes = _CHARTS_VOLUMES | {volume.peek("name"): volume.peek() for each in lists for volume in each}
    users = [repo_server, *repo_server.items("initContainers"), *sidecars]
    values.take("configs.cmp.create", bool)
    for name, plugin in values.entries("configs.cmp.plugins").items():
        source = f"{values.name('configs.cmp.plugins')}[{name}]"
        plugin.settle()
        sidecar = next((each for each in sidecars if _runs(each, name, volumes)), None)
        if sidecar is None:
            harvest.lose(source, "no container in repoServer.extraContainers runs it")
            continue
        others = {name for user in users if user is not sidecar for name in _mounted(user, "name")}
        mounts = [each.peek() for each in sidecar.items("volumeMounts") if not _is_standard(each, volumes)]
        used = list(dict.fromkeys(mount.get("name") for mount in mounts))
        if shared := [each for each in used if _is_shared(volumes.get(each), each in others)]:
            why = (
                f"a ConfigManagementPlugin cannot share the volume {shared[0]}, so its sidecar stays a patch"
            )
            harvest.lose(source, f"{why}; keep the ConfigMap {_CMP_CM}, which that reads")
        elif isinstance(plugin.peek(), dict) and (container := templates.container(sidecar)):
            spec = plugin.peek() | _sidecar_fields(harvest.read(container, f"{source} sidecar "))
            spec |= {"volumes": [volumes[each] for each in used], "volumeMounts": mounts} if mounts else {}
            spec = Concealer(harvest, name, source).container(spec)
            harvest.others.append(Draft.of("ConfigManagementPlugin", name, source, spec))
            plugins.sidecars.append(sidecar.peek())
            plugins.volumes |= _mounted(sidecar, "name")
        else:
            harvest.lose(source, "it is not a map, or its sidecar is not carried over")
    staying = (user for user in users if user.peek() not in plugins.sidecars)
    plugins.volumes -= {name for user in staying for name in _mounted(user, "name")}
    return plugins


def _runs(sidecar: Fields, plugin: str, volumes: Obj) -> bool:
    """A file of that name from another ConfigMap is another definition."""
    files = (each for each in sidecar.items("volumeMounts") if each.peek("subPath") == f"{plugin}.yaml")
    sources = (volumes.get(each.peek("name")) for each in files)
    return any(each is None or dig(each, "configMap", "name") == _CMP_CM for each in sources)


def _mounted(container: Fields, key: str) -> set[str]:
    return {str(mount.peek(key)) for mount in container.items("volumeMounts")}


def _is_standard(mount: Fields, volumes: Obj) -> bool:
    """Whether every ConfigManagementPlugin has it."""
    path = str(mount.peek("mountPath")).rstrip("/")
    if path == "/tmp":
        return bool(volumes.get(mount.peek("name"), {"emptyDir": {}}).get("emptyDir") == {})
    return path in (BINARY_DIR, SOCKET_DIR, CONFIG_DIR, f"{CONFIG_DIR}/plugin.yaml")


def _is_shared(volume: Obj | None, has_other_users: bool) -> bool:
    """A plugin gets a volume of its own, which would lack what another container puts there."""
    return volume is None or (has_other_users and not volume.keys() & set(_SAME_IN_A_COPY))


def _sidecar_fields(sidecar: Fields) -> Obj:
    sidecar.settle("name", "volumeMounts")
    sidecar.expect("command", [f"{BINARY_DIR}/argocd-cmp-server"], ["argocd-cmp-server"])
    sidecar.explain("", "a ConfigManagementPlugin has no field for it")
    return without_none({field: sidecar.take(field) for field in _SIDECAR_FIELDS})
