"""The part of the repo server's Pod that one plugin adds."""

import posixpath
from dataclasses import dataclass, field

from argosy.argocd.workloads import REPO_SERVER
from argosy.core.fields import seconds_of
from argosy.core.merging import deep_merge
from argosy.core.names import unique_name
from argosy.core.objects import Obj, dig, digest, without_none
from argosy.settings.model.plugin import ConfigManagementPlugin
from argosy.settings.yaml_text import write_yaml

BINARY_DIR = "/var/run/argocd"
SOCKET_DIR = "/home/argocd/cmp-server/plugins"
CONFIG_DIR = "/home/argocd/cmp-server/config"

_ASKPASS_VARIABLE = "ARGOCD_ASK_PASS_SOCK"
_ASKPASS_MOUNT = {"name": "argosy-askpass", "mountPath": "/var/run/askpass"}
_ASKPASS_SOCKET = f"{_ASKPASS_MOUNT['mountPath']}/askpass.sock"
_SERVER = f"{BINARY_DIR}/argocd-cmp-server"
_FILE_FIELDS = (
    "version",
    "init",
    "generate",
    "discover",
    "parameters",
    "preserveFileMode",
    "provideGitCreds",
)
_RESTRICTED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "readOnlyRootFilesystem": True,
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}


def socket_name(plugin: ConfigManagementPlugin) -> str:
    """Also the name by which an Application asks for the plugin."""
    return "-".join(filter(None, (plugin.name, plugin.spec.version)))


def part_name(plugin: ConfigManagementPlugin, *part: str) -> str:
    """Of its container and its ConfigMap, or of a volume."""
    return unique_name("plugin", plugin.name, *part)


def _plugin_yaml(plugin: ConfigManagementPlugin) -> str:
    spec = {name: value for name, value in plugin.spec.dump().items() if name in _FILE_FIELDS}
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin"}
    return write_yaml({**head, "metadata": {"name": plugin.name}, "spec": spec})


def plugin_files(plugin: ConfigManagementPlugin) -> dict[str, str]:
    """The data of its ConfigMap."""
    stand_in = {"argocd": f'#!/bin/sh\nexec {_SERVER} "$@"\n'} if _lacks_askpass(plugin) else {}
    return {"plugin.yaml": _plugin_yaml(plugin), **stand_in}


def volume_at(containers: list[Obj], path: str) -> str | None:
    mounts = (mount for container in containers for mount in container.get("volumeMounts") or ())
    return next((mount["name"] for mount in mounts if mount["mountPath"].rstrip("/") == path), None)


def pod_additions(plugin: ConfigManagementPlugin, repo_server: Obj, *, on_openshift: bool) -> Obj:
    """The sidecar is its last container.

    Argo CD's own manifests, its Helm chart and an ArgoCDInstance all prepare the two shared volumes.
    """
    spec, pod = plugin.spec, dig(repo_server, "spec", "template", "spec", default={})
    volumes: list[Obj] = [
        {"name": part_name(plugin, "config"), "configMap": {"name": part_name(plugin)}},
        # Not the repo server's, which holds the checkouts of all repositories.
        {"name": part_name(plugin, "tmp"), "emptyDir": {}},
        *({**each.dump(), "name": part_name(plugin, "own", each.name)} for each in spec.volumes),
    ]
    places = {
        BINARY_DIR: volume_at(pod.get("initContainers") or [], BINARY_DIR),
        SOCKET_DIR: volume_at(pod["containers"], SOCKET_DIR),
        CONFIG_DIR: part_name(plugin, "config"),
        "/tmp": part_name(plugin, "tmp"),
    }
    mounts = {path: {"name": name, "mountPath": path} for path, name in places.items()}
    lending = _git_credentials(plugin, pod["containers"][0]) if spec.provide_git_creds else _Lending()
    mounts = {mount["mountPath"]: mount for mount in lending.mounts} | mounts
    for each in spec.volume_mounts:
        mounts[each.mount_path.rstrip("/")] = {**each.dump(), "name": part_name(plugin, "own", each.name)}
    container = {
        "name": part_name(plugin),
        "image": spec.image or REPO_SERVER.image_in(repo_server),
        "imagePullPolicy": spec.image_pull_policy,
        "command": [_SERVER],
        "env": _environment(plugin),
        "envFrom": spec.env_from or None,
        "resources": spec.resources and spec.resources.dump(),
        "securityContext": deep_merge(_RESTRICTED | _user(plugin, pod, on_openshift), spec.security_context),
        "volumeMounts": list(mounts.values()),
    }
    # An apply puts the containers that it names into its own order, and the repo server must stay first.
    containers = [*lending.containers, without_none(container)]
    return {"containers": containers, "volumes": [*volumes, *lending.volumes]}


def given_pod(plugin: ConfigManagementPlugin) -> Obj:
    """What the spec alone says of the Pod's confinement."""
    container = {
        "name": plugin.name,
        "securityContext": deep_merge(_RESTRICTED, plugin.spec.security_context),
    }
    return {"containers": [container], "volumes": [volume.dump() for volume in plugin.spec.volumes]}


@dataclass
class _Lending:
    """What `provideGitCreds` adds: to the repo server's own container, to the Pod, and to the sidecar."""

    containers: list[Obj] = field(default_factory=list)
    volumes: list[Obj] = field(default_factory=list)
    mounts: list[Obj] = field(default_factory=list)


def _git_credentials(plugin: ConfigManagementPlugin, main: Obj) -> _Lending:
    """Git in the sidecar runs `argocd`, which asks at a socket of the repo server, by default in its /tmp."""
    lending = _Lending()
    variables = {variable["name"]: variable.get("value") for variable in main.get("env") or ()}
    socket = variables.get(_ASKPASS_VARIABLE) or _ASKPASS_SOCKET
    if socket == _ASKPASS_SOCKET:
        variable = {"name": _ASKPASS_VARIABLE, "value": socket}
        lending.containers.append({"name": main["name"], "env": [variable], "volumeMounts": [_ASKPASS_MOUNT]})
        lending.volumes.append({"name": _ASKPASS_MOUNT["name"], "emptyDir": {}})
        lending.mounts.append(_ASKPASS_MOUNT)
    elif volume := volume_at([main], folder := posixpath.dirname(socket)):
        lending.mounts.append({"name": volume, "mountPath": folder})
    if _lacks_askpass(plugin):
        name = part_name(plugin, "bin")
        lending.volumes.append({"name": name, "configMap": {"name": part_name(plugin), "defaultMode": 0o555}})
        # Late in PATH, so that an image's own `argocd` in /usr/local/bin wins.
        lending.mounts.append({"name": name, "mountPath": "/usr/bin/argocd", "subPath": "argocd"})
    return lending


def _lacks_askpass(plugin: ConfigManagementPlugin) -> bool:
    return bool(plugin.spec.provide_git_creds and plugin.spec.image)


def _user(plugin: ConfigManagementPlugin, pod: Obj, on_openshift: bool) -> Obj:
    """The repo server must be able to open the socket, so both run as one user."""
    if on_openshift or not plugin.spec.image or dig(pod, "securityContext", "runAsUser") is not None:
        return without_none({"runAsUser": dig(pod["containers"][0], "securityContext", "runAsUser")})
    return {"runAsUser": dig(pod["containers"][0], "securityContext", "runAsUser", default=999)}


def _environment(plugin: ConfigManagementPlugin) -> list[Obj]:
    # The sidecar reads its file only once, so a change to that must change the Pod. The digest also tells
    # the Pods of this spec from those of the one before.
    values = {"ARGOSY_PLUGIN_DIGEST": digest([plugin.name, plugin.spec.dump()]), "HOME": "/tmp"}
    if plugin.spec.timeout:
        values["ARGOCD_EXEC_TIMEOUT"] = f"{seconds_of(plugin.spec.timeout)}s"
    variables = {name: {"name": name, "value": value} for name, value in values.items()}
    return list((variables | {variable.name: variable.dump() for variable in plugin.spec.env}).values())
