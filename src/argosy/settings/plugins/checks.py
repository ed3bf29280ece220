"""What can be wrong in a ConfigManagementPlugin."""

import re
from collections.abc import Iterator

from argosy.argocd.pod_security import shortfall, violations
from argosy.argocd.versions import Version
from argosy.core.findings import FieldPath, Finding, Hints, did_you_mean, error, warning
from argosy.core.objects import dig
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.settings.compatibility import Need
from argosy.settings.model.plugin import ConfigManagementPlugin, ConfigManagementPluginSpec, Discover
from argosy.settings.plugins.sidecar import BINARY_DIR, CONFIG_DIR, SOCKET_DIR, given_pod, socket_name

_MAX_SOCKET_PATH = 107
_COMMANDS = (("generate",), ("init",), ("discover", "find"), ("parameters", "dynamic"))
_NOT_IN_ARGOCD_IMAGE = re.compile(r"(?<![-\w./])(envsubst|helmfile|sops|argocd-vault-plugin)(?![-\w./])")
_VOLUME_SOURCES = (
    *("configMap", "secret", "emptyDir", "projected", "downwardAPI", "persistentVolumeClaim"),
    *("csi", "ephemeral", "image", "nfs", "hostPath"),
)


def check_plugin(plugin: ConfigManagementPlugin, world: World) -> Iterator[Finding]:
    spec = plugin.spec
    if len(f"{SOCKET_DIR}/{socket_name(plugin)}.sock") > _MAX_SOCKET_PATH:
        yield error(
            "spec.version", "makes the name of the plugin's socket too long", "shorten it, or the name"
        )
    written = spec.dump()
    for path in _COMMANDS:
        if command := dig(written, *path, "command"):
            words = [*command, *dig(written, *path, "args", default=[])]
            yield from _command_findings(words, ("spec", *path, "command"), own_image=bool(spec.image))
    if spec.discover:
        yield from _discover_findings(spec.discover)
    yield from _volume_findings(spec)
    for fault in violations(given_pod(plugin)):
        yield shortfall("spec", f"the Pod {fault}", trusted=platform_of(world).trusts(plugin.namespace))
    first: dict[str, int] = {}
    for index, variable in enumerate(spec.env):
        if variable.value is not None and variable.value_from is not None:
            yield error(("spec", "env", index), "has both value and valueFrom", "keep one")
        if first.setdefault(variable.name, index) != index:
            yield error(("spec", "env", index, "name"), "is used twice", "keep one")


def plugin_needs(plugin: ConfigManagementPlugin) -> list[Need]:
    return [Need("spec.provideGitCreds", Version(2, 14))] if plugin.spec.provide_git_creds else []


def _command_findings(words: list[str], field: FieldPath, *, own_image: bool) -> Iterator[Finding]:
    in_shell = 'write [sh, -c, "the whole line"]'
    if not re.fullmatch(r"\S+", words[0]):
        yield error(field, "does not start with the name of a program alone", in_shell)
    elif {"|", "&&", ">"} & set(words):
        yield error(field, "uses a shell's operator, but runs without a shell", in_shell)
    if not own_image and (tool := _NOT_IN_ARGOCD_IMAGE.search(" ".join(words))):
        yield warning(
            field, f"uses {tool[0]}, which Argo CD's image does not have", "set image to one that has it"
        )


def _discover_findings(discover: Discover) -> Iterator[Finding]:
    find = discover.find
    given = [discover.file_name, find and find.glob, find and find.command]
    if sum(map(bool, given)) != 1:
        problem = "must have exactly one rule, as Argo CD looks only at the first"
        yield error("spec.discover", problem, "give one of fileName, find.glob and find.command")
    if "**" in (discover.file_name or ""):
        yield error("spec.discover.fileName", "does not know **", "use find.glob")
    if any(isinstance(glob, str) and re.fullmatch(r"(\./)?(\*\*/)?\*+(\.ya?ml)?", glob) for glob in given):
        problem = "takes on nearly every application of this Argo CD"
        yield warning("spec.discover", problem, "look for a file that only the plugin's applications have")


def _volume_findings(spec: ConfigManagementPluginSpec) -> Iterator[Finding]:
    names: dict[str, int] = {}
    for index, volume in enumerate(spec.volumes):
        sources = list(volume.model_extra or ())
        if len(sources) != 1:
            yield error(
                ("spec", "volumes", index), "must have one source", "give configMap, secret or another"
            )
        elif sources[0] not in _VOLUME_SOURCES:
            remedy = did_you_mean(sources[0], _VOLUME_SOURCES, f"use one of {', '.join(_VOLUME_SOURCES)}")
            yield error(("spec", "volumes", index, sources[0]), "is not a source of volumes", remedy)
        if names.setdefault(volume.name, index) != index:
            yield error(("spec", "volumes", index, "name"), "is used twice", "give each volume its own")
    taken, hints = {BINARY_DIR, CONFIG_DIR, SOCKET_DIR}, Hints(names)
    for index, mount in enumerate(spec.volume_mounts):
        at = ("spec", "volumeMounts", index)
        if mount.name not in names:
            yield error((*at, "name"), "is not among volumes", hints.remedy(mount.name, "add it there"))
        if mount.mount_path.rstrip("/") in taken:
            yield error((*at, "mountPath"), "is taken", "use another path")
        taken.add(mount.mount_path.rstrip("/"))
