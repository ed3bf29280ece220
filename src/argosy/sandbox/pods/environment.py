"""A container's environment: what its spec gives, over what its image and the sandbox set."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.objects import Obj
from argosy.sandbox.pods import CannotStart
from argosy.sandbox.pods.mounts import Mounts
from argosy.sandbox.pods.sources import Sources

_ERROR = "CreateContainerConfigError"
# Argo CD has these paths built in, and a variable to move each.
_PATHS = {
    "HOME": "/home/argocd",
    "TMPDIR": "/tmp",
    "ARGOCD_APP_CONF_PATH": "/app/config",
    "ARGOCD_SSH_DATA_PATH": "/app/config/ssh",
    "ARGOCD_TLS_DATA_PATH": "/app/config/tls",
    "ARGOCD_GPG_DATA_PATH": "/app/config/gpg/source",
    "ARGOCD_GNUPGHOME": "/app/config/gpg/keys",
    "ARGOCD_PLUGINSOCKFILEPATH": "/home/argocd/cmp-server/plugins",
    "ARGOCD_ASK_PASS_SOCK": "/tmp/askpass.sock",
}
SOCKET_PATHS = ("ARGOCD_PLUGINSOCKFILEPATH", "ARGOCD_ASK_PASS_SOCK")


async def declared(container: Obj, sources: Sources) -> dict[str, str]:
    """The variables of a container's spec, with references followed as a kubelet does."""
    env: dict[str, str] = {}
    for source in container.get("envFrom", []):
        kind, key = (SECRET, "secretRef") if "secretRef" in source else (CONFIG_MAP, "configMapRef")
        data = await sources.data(kind, source[key], _ERROR)
        env |= {source.get("prefix", "") + name: os.fsdecode(value) for name, value in data.items()}
    for variable in container.get("env", []):
        if "valueFrom" not in variable:
            env[variable["name"]] = expand(variable.get("value", ""), env)
        elif (value := await _follow(variable["valueFrom"], sources)) is not None:
            env[variable["name"]] = value
    return env


def expand(text: str, env: Mapping[str, str]) -> str:
    """Fill in `$(NAME)`. An unknown name stays as it is, and `$$` is one `$`."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[1] is None else env.get(m[1], m[0]), text)


def on_this_machine(env: Mapping[str, str], pod: Obj, mounts: Mounts, image: Path) -> dict[str, str]:
    defaults = {
        **_PATHS,
        "HOSTNAME": pod["metadata"]["name"],
        "USER": "argocd",
        "ARGOCD_GPG_ENABLED": "false",  # it needs scripts that only the real image has
        "GOGC": "200",  # trades memory for processor time
    }
    # A controller takes its shard from its host's name, which here is the machine's.
    if index := pod["metadata"].get("labels", {}).get("apps.kubernetes.io/pod-index"):
        defaults["ARGOCD_CONTROLLER_SHARD"] = index
    moved = {name: mounts.translate(value) for name, value in {**defaults, **env}.items()}
    return {"PATH": f"{image}:{os.environ.get('PATH', os.defpath)}", **moved}


async def _follow(value_from: Obj, sources: Sources) -> str | None:
    if "fieldRef" in value_from:
        return sources.field(value_from["fieldRef"]["fieldPath"])
    for key, kind in (("secretKeyRef", SECRET), ("configMapKeyRef", CONFIG_MAP)):
        if reference := value_from.get(key):
            value = (await sources.data(kind, reference, _ERROR)).get(reference["key"])
            if value is None and not reference.get("optional"):
                raise CannotStart(
                    _ERROR, f"couldn't find key {reference['key']} in {kind.kind} {reference['name']}"
                )
            return None if value is None else os.fsdecode(value)
    return None  # a resource limit, and none applies here
