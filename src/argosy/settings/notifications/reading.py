"""From a value of argocd-notifications-cm to the part of `spec.notifications` that writes it."""

import copy
import re
from collections.abc import Callable, Iterator
from typing import Any

from argosy.argocd.workloads import NOTIFICATIONS_SECRET
from argosy.core.findings import Blocked, FieldPath
from argosy.core.objects import Obj, canonical_json
from argosy.core.parsing import parse
from argosy.settings.model.notifications import NotificationService
from argosy.settings.notifications import keys
from argosy.settings.notifications.services import OUR_SPELLINGS, RENAMED, WAITS, open_secrets
from argosy.settings.notifications.values import Value

Hide = Callable[[FieldPath, str], Obj]
"""Takes the place and the text of a secret that stands in the open, and gives a reference for it."""

_OUR_OPTIONS = {(service_type, theirs): ours for (service_type, ours), theirs in RENAMED.items()}


def fields_for(each: Value, hide: Hide) -> Iterator[tuple[FieldPath, Any]]:
    """Each with its place. The value must have a shape that Argo CD reads; the result is not validated."""
    name, value = each.key.partition(".")[2], each.value
    match each.sort:
        case "service":
            yield ("services", each.key.rpartition(".")[2]), _service(each, hide)
        case "template":
            yield ("templates", name), _template(value)
        case "trigger":
            yield ("triggers", name), [_condition(condition or {}) for condition in value]
        case keys.CONTEXT:
            yield from ((("context", entry), _text(text)) for entry, text in value.items())
        case keys.SUBSCRIPTIONS:
            said = (keys.subscription_entry(subscription or {})[1] for subscription in value)
            yield from ((("subscriptions", index), fields) for index, fields in enumerate(said))
        case _:
            yield ("serviceDefaultTriggers", name) if name else ("defaultTriggers",), value


def _text(scalar: Any) -> str:
    return scalar if isinstance(scalar, str) else "" if scalar is None else canonical_json(scalar)


def _condition(fields: Obj) -> Obj:
    return {name: value if name == "send" else _text(value) for name, value in fields.items() if value != ""}


def _template(blocks: Obj) -> Obj:
    template = {OUR_SPELLINGS.get(name, name): block for name, block in blocks.items() if block is not None}
    for name, request in template.get("webhook", {}).items():
        # Argo CD's default is GET, and ours POST.
        fields = {"method": "GET"} | {field: text for field, text in (request or {}).items() if text}
        template["webhook"] = template["webhook"] | {name: fields}
    return template


def _service(each: Value, hide: Hide) -> Obj:
    """In the typed form, if that can say the same."""
    options, service_type = copy.deepcopy(each.value), keys.service_type_of(each.key)
    used = (name for _, _, text in each.texts() for name in keys.SECRET_KEY.findall(text))
    refs = {name: {"name": NOTIFICATIONS_SECRET, "key": name} for name in used}
    for path in open_secrets(each):
        holder = options
        for step in path[:-1]:
            holder = holder[step]
        name = re.sub(r"[^-\w]+", "-", "-".join(map(str, ("own", *path))), flags=re.ASCII)
        refs[name], holder[path[-1]] = hide(path, _text(holder[path[-1]])), f"${name}"
    typed = {OUR_SPELLINGS.get(service_type, service_type): _typed(options, service_type, refs)}
    try:
        parse(NotificationService, typed)
    except Blocked:
        pass
    else:
        if not keys.SECRET_KEY.search(canonical_json(typed)):
            return typed
    return {"other": {"type": service_type, "options": options, **({"secretRefs": refs} if refs else {})}}


def _typed(block: Any, service_type: str, refs: dict[str, Obj]) -> Any:
    if isinstance(block, list):
        return [_typed(item, service_type, refs) for item in block]
    if not isinstance(block, dict):
        return block
    fields: Obj = {}
    for theirs, value in block.items():
        ours: str = _OUR_OPTIONS.get((service_type, theirs)) or theirs
        if ours.endswith("SecretRefs") and isinstance(value, dict):
            fields[ours] = {name: refs.get(str(text).removeprefix("$"), text) for name, text in value.items()}
        elif isinstance(value, str) and (secret := re.fullmatch(r"(?:(\w+) )?\$([-\w]+)", value, re.ASCII)):
            fields |= {"scheme": secret[1]} if secret[1] else {}
            fields[f"{ours}SecretRef"] = refs.get(secret[2])
        elif ours in WAITS and isinstance(value, int) and value % 10**9 == 0:
            fields[ours] = f"{value // 10**9}s"
        else:
            fields[ours] = _typed(value, service_type, refs)
    return fields
