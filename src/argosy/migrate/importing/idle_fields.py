"""The fields that Argo CD passes over inside a setting that holds YAML, such as `dex.config`.

An ArgoCDConfig refuses them. Each is left out alone, so that it does not take single sign-on along.
"""

import re
from collections.abc import Iterator
from typing import Any

from argosy.core.findings import Blocked, Finding
from argosy.core.objects import Obj
from argosy.core.parsing import parse
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest, Setting
from argosy.settings.config.sign_in import SET_BY_ARGOCD
from argosy.settings.model.config import ArgoCDConfigSpec
from argosy.settings.yaml_text import read_yaml, write_yaml

_BLOCKS = {"oidc.config": "oidc", "dex.config": "dex"}
_SUGGESTION = re.compile(r'did you mean "([^"]+)"')


def without_idle_fields(harvest: Harvest, key: str, setting: Setting) -> Setting:
    if key not in _BLOCKS or not isinstance(config := read_yaml(setting.text), dict):
        return setting
    for field in SET_BY_ARGOCD if key == "dex.config" else ():
        if config.pop(field, None) is not None:
            harvest.remark(f"{setting.source} {field}", "it is left out, as Argo CD writes its own there")
    for finding in _mistakes(_BLOCKS[key], config):
        _mend(harvest, Fields(config, f"{setting.source} "), finding)
    if config.get("enableUserInfoGroups") and not config.get("userInfoPath"):
        del config["enableUserInfoGroups"]
        why = "it is left out, as Argo CD ignores it without userInfoPath"
        harvest.remark(f"{setting.source} enableUserInfoGroups", why)
    return setting if config == read_yaml(setting.text) else Setting(write_yaml(config), setting.source)


def _mistakes(block: str, config: Obj) -> Iterator[Finding]:
    """Of the fields that both spell alike."""
    same = {"connectors": config.get("connectors")} if block == "dex" else config
    try:
        parse(ArgoCDConfigSpec, {block: {key: value for key, value in same.items() if key != "clientSecret"}})
    except Blocked as invalid:
        yield from (finding for finding in invalid.findings if len(finding.path) > 1)


def _mend(harvest: Harvest, config: Fields, finding: Finding) -> None:
    """An unknown field that resembles none may be newer than Argosy, and comes along in `extra`."""
    *way, field = finding.path[1:]
    for step in way:
        config = config.items()[step] if isinstance(step, int) else config.entries().get(step, config[step])
    holder: Any = config.peek()
    if not (isinstance(holder, dict) and isinstance(field, str) and field in holder):
        return
    suggestion = _SUGGESTION.match(finding.remedy) if finding.problem == "is not a known field" else None
    meant = "clientSecret" if field.lower() == "clientsecret" else suggestion and suggestion[1]
    if holder[field] in (None, ""):
        del holder[field]
    elif meant and meant.lower() == field.lower():  # Go reads a field's name in any letter case.
        holder.setdefault(meant, holder.pop(field))
    elif meant:
        del holder[field]
        harvest.remark(config.name(field), f"it is left out, as Argo CD does not know it; {finding.remedy}")
