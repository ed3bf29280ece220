"""Takes out of a workload whatever would undo a key that the Platform enforces.

It is left out and not refused: a refusal would keep the last good Pods, and with them what undoes the key.
"""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from argosy.argocd.pod_security import entries
from argosy.argocd.settings_keys import GPG_KEYS_CM, KNOWN_HOSTS_CM, TLS_CERTS_CM, Setting, find_setting
from argosy.argocd.workloads import CONFIG_MAPS, REDIS, Workload
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Finding, warning
from argosy.core.objects import Obj, dig
from argosy.instances.context import Context
from argosy.instances.parts import Parts
from argosy.instances.programs import program_of
from argosy.instances.resolver import endpoints_of
from argosy.platform.model import platform_of

_POD = ("spec", "template", "spec")
# These make a program look for its settings in another place.
_REDIRECTING_FLAGS = (
    *("-n", "--namespace", "--kubeconfig", "--context", "--cluster", "--server"),
    *("--config-map-name", "--secret-name"),
)
_REDIRECTING_VARIABLES = ("KUBECONFIG", "POD_NAMESPACE")
_FOLDER_VARIABLES = {
    KNOWN_HOSTS_CM: "ARGOCD_SSH_DATA_PATH",
    TLS_CERTS_CM: "ARGOCD_TLS_DATA_PATH",
    GPG_KEYS_CM: "ARGOCD_GPG_DATA_PATH",
}


def unmet_findings(context: Context) -> Iterator[Finding]:
    for text in context.report.unmet:
        yield warning("", f"of the Platform's config, {text}", "", "PlatformConfigUnmet")
    # A write that is refused does not bring the report either.
    for name in CONFIG_MAPS if platform_of(context.world).instances.config else ():
        for refusal in context.world.write_failures(CONFIG_MAP.ref(name, context.namespace)):
            problem = f"the Platform's config may not be in force: {refusal.problem}"
            yield warning("", problem, refusal.remedy, "PlatformConfigUnmet")


def enforce(context: Context, workload: Workload, unpatched: Obj, patched: Obj) -> tuple[Obj, list[Finding]]:
    if not context.report.enforced or workload is REDIS:
        return patched, []
    dropped = []
    if _main(patched, workload) is None:
        patched, dropped = unpatched, ["a patch that removes its main container"]
    obj = copy.deepcopy(patched)
    main = _main(obj, workload) or {}
    parts, fields = program_of(context, workload)
    given = {
        (store, key): setting
        for store, keys in context.report.enforced.items()
        for key in keys
        if (setting := find_setting(store, key)) and workload.key in setting.env
        if setting.exists_in(context.version.release) and key in context.live_settings.get(store, ())
    }
    dropped += _restore_program(main, parts, fields) if given else ()
    dropped += _restore_variables(context, workload, main, given)
    dropped += _drop_redirections(context, main)
    dropped += _drop_flags(context, workload, main, given)
    dropped += _restore_files(context, dig(obj, *_POD), main, parts)
    if context.endpoints(workload) != endpoints_of(context.spec, workload, context.params):
        dropped.append("what its locations say of TLS")
    problem = "{} is left out, as it could undo a setting that the Platform enforces"
    return obj, [
        warning(("spec", workload.key), problem.format(each), "remove it", "Enforced") for each in dropped
    ]


def _main(obj: Obj, workload: Workload) -> Obj | None:
    containers = entries(dig(obj, *_POD, "containers"))
    return next((each for each in containers if each.get("name") == workload.container), None)


def _arguments(main: Obj) -> list[str]:
    return list(map(str, main["args"])) if isinstance(main.get("args"), list) else []


def _restore_program(main: Obj, parts: Parts, fields: Obj) -> Iterator[str]:
    """A shell in front of it could pass it anything."""
    starts_alike = "command" in fields or _arguments(main)[:1] == parts.args[:1]
    if main.get("command") != fields.get("command") or not starts_alike:
        main.pop("command", None)
        main |= {"args": parts.args} | ({"command": fields["command"]} if "command" in fields else {})
        yield "its own command"


def _restore_variables(
    context: Context, workload: Workload, main: Obj, given: Mapping[tuple[str, str], Setting]
) -> Iterator[str]:
    for (store, key), setting in given.items():
        name = setting.env_in(context.version.release)[workload.key]
        source = {"configMapKeyRef": {"name": store, "key": key, "optional": True}}
        fitting = (
            {"name": name, "valueFrom": source},
            {"name": name, "value": context.live_settings[store][key]},
        )
        if _replace(main, "env", {"name": name}, *fitting):
            yield f"its own value for {name} ({key})"


def _drop_redirections(context: Context, main: Obj) -> Iterator[str]:
    """They are emptied, which Argo CD reads as not set, so that `envFrom` cannot fill them either."""
    folders = (name for store, name in _FOLDER_VARIABLES.items() if store in context.report.enforced)
    for name in (*_REDIRECTING_VARIABLES, *folders):
        own = [each for each in entries(main.get("env")) if each.get("name") == name]
        sources = {dig(each, "valueFrom", "fieldRef", "fieldPath") for each in own}
        if (own or main.get("envFrom")) and (name, sources) != ("POD_NAMESPACE", {"metadata.namespace"}):
            _replace(main, "env", {"name": name}, {"name": name})
            yield from [f"the variable {name}"] if own else ()


def _drop_flags(
    context: Context, workload: Workload, main: Obj, given: Mapping[tuple[str, str], Setting]
) -> Iterator[str]:
    values: dict[str, str | None] = dict.fromkeys(_REDIRECTING_FLAGS)
    for (store, key), setting in given.items():
        if flag := setting.flags.get(workload.key):
            values[f"--{flag}"] = context.live_settings[store][key]
    kept: list[str] = []
    for words in _options(_arguments(main)):
        flag, _, value = words[0].partition("=")
        flag = flag[:2] if flag.startswith("-n") else flag
        # The kubelet could expand a variable into any flag.
        is_veiled = any("$(" in word.partition("=")[0] for word in words)
        if is_veiled or (flag in values and values[flag] != (value or " ".join(words[1:]) or "true")):
            yield f"the argument {flag[:80]}"
        else:
            kept += words
    if kept != _arguments(main):
        main["args"] = kept


def _options(arguments: list[str]) -> list[list[str]]:
    """Each flag with the value that follows it. The programs take no other arguments."""
    options: list[list[str]] = []
    for word in arguments:
        if options and options[-1][0].startswith("-") and "=" not in options[-1][0] and word[:1] != "-":
            options[-1].append(word)
        else:
            options.append([word])
    return options


def _restore_files(context: Context, pod: Obj, main: Obj, parts: Parts) -> Iterator[str]:
    for path, mount in parts.mounts.items():
        volume = parts.volumes[mount["name"]]
        if (store := dig(volume, "configMap", "name")) in context.report.enforced:
            mounts = entries(main.get("volumeMounts"))
            main["volumeMounts"] = [m for m in mounts if not str(m.get("mountPath")).startswith(f"{path}/")]
            changes = (
                len(main["volumeMounts"]) != len(mounts),
                _replace(main, "volumeMounts", {"mountPath": path}, mount),
                _replace(pod, "volumes", {"name": volume["name"]}, volume),
            )
            yield from [f"what takes the place of {store} in {path}"] if any(changes) else ()


def _replace(parent: Obj, field: str, identity: Mapping[str, Any], *fitting: Obj) -> bool:
    """Unless the list's one entry of this identity fits, the first that does takes its place."""
    present = entries(parent.get(field))
    own = [each for each in present if identity.items() <= each.items()]
    if len(own) == 1 and own[0] in fitting:
        return False
    parent[field] = [*(each for each in present if each not in own), fitting[0]]
    return True
