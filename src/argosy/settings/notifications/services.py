"""From a service's fields to Argo CD's options, in which `$key` stands for a secret."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from argosy.core.fields import SecretKeyRef, seconds_of
from argosy.core.findings import FieldPath, Finding, did_you_mean, error, warning
from argosy.core.objects import Obj
from argosy.settings.model.notifications import NotificationService, OtherService
from argosy.settings.notifications import shapes
from argosy.settings.notifications.keys import SECRET_KEY, service_key
from argosy.settings.notifications.values import Value

SPELLINGS = {"teamsWorkflows": "teams-workflows"}
"""Argo CD's names for the types of service that are spelt otherwise in a resource."""
OUR_SPELLINGS = {theirs: ours for ours, theirs in SPELLINGS.items()}
RENAMED = {
    ("email", "insecureSkipVerify"): "insecure_skip_verify",
    ("pagerdutyv2", "serviceKeySecretRefs"): "serviceKeys",
    ("teams-workflows", "recipientUrlSecretRefs"): "recipientUrls",
}
"""Argo CD's names for options. Any other that ends in SecretRef is Argo CD's without that."""
WAITS = ("retryWaitMin", "retryWaitMax")
"""Argo CD reads them as nanoseconds, and loads nothing if one has a unit."""

CREDENTIAL_HEADER = re.compile(r"authorization|cookie|token|secret|password|api-?key", re.IGNORECASE)
SECRET_URL = re.compile(
    r"://[^/?#]*@|hooks\.slack\.com/|discord(app)?\.com/api/webhooks/|\.webhook\.office\.com/"
    r"|[?&](\w*token|\w*key|sig|secret|password)=",
    re.IGNORECASE,
)


class Service(NamedTuple):
    """In any form of it, the free one."""

    type: str
    options: Value
    secrets: dict[str, tuple[SecretKeyRef, FieldPath]]
    """By the name that the options have for it."""


def service_of(name: str, given: NotificationService, at: FieldPath) -> Service:
    if other := given.other:
        secrets = {each: (ref, (*at, "other", "secretRefs", each)) for each, ref in other.secret_refs.items()}
        options = Value(service_key(other.type, name), other.options, (*at, "other", "options"))
        return Service(other.type, options, secrets)
    ((form, fields),) = given.dump().items()
    service_type, secrets = SPELLINGS.get(form, form), {}

    def placeholder(ref: Obj, source: FieldPath) -> str:
        secrets[own := f"s{len(secrets)}"] = SecretKeyRef.of(**ref), source
        return f"${own}"

    def converted(block: Obj, path: FieldPath) -> Obj:
        result: Obj = {}
        for field, value in block.items():
            theirs, here = RENAMED.get((service_type, field), field.removesuffix("SecretRef")), (*path, field)
            if field.endswith("SecretRef"):
                result[theirs] = placeholder(value, here)
            elif field.endswith("SecretRefs"):
                result[theirs] = {
                    each: placeholder(ref, (*here, each)) for each, ref in sorted(value.items())
                }
            elif isinstance(value, dict):
                result[theirs] = converted(value, here)
            elif value != []:
                is_list = isinstance(value, list)
                items = [converted(item, (*here, n)) for n, item in enumerate(value)] if is_list else value
                result[theirs] = seconds_of(value) * 10**9 if field in WAITS else items
        if scheme := result.pop("scheme", None):
            result["value"] = f"{scheme} {result['value']}"
        return result

    options = Value(service_key(service_type, name), converted(fields, (*at, form)), (*at, form))
    return Service(service_type, options, secrets)


def with_keys(value: Any, keys: dict[str, str]) -> Any:
    """Options whose secrets have these other names."""
    if isinstance(value, dict):
        return {field: with_keys(member, keys) for field, member in value.items()}
    if isinstance(value, list):
        return [with_keys(item, keys) for item in value]
    if isinstance(value, str):
        return SECRET_KEY.sub(lambda found: f"${keys.get(found[1], found[1])}", value)
    return value


def open_secrets(options: Value) -> Iterator[FieldPath]:
    """The places below these options where a secret itself stands."""
    parts = {path: (part, shape) for path, part, shape in shapes.parts(options.value, options.shape)}
    for path, (part, shape) in parts.items():
        if part in (None, "") or isinstance(part, dict | list) or SECRET_KEY.search(str(part)):
            continue
        is_header = len(path) == 3 and (path[0], path[2]) == ("headers", "value")
        is_credential = is_header and CREDENTIAL_HEADER.search(str(parts[path[:2]][0].get("name")))
        if shape is shapes.Secret or is_credential or SECRET_URL.search(str(part)):
            yield path


def service_findings(given: NotificationService, service: Service) -> Iterator[Finding]:
    """No finding repeats a value."""
    options = service.options
    remedy = "write $name, and add that name to secretRefs" if given.other else "use the field's SecretRef"
    for path in open_secrets(options):
        yield error((*options.at, *path), "holds a secret itself", f"put it into a Secret, and {remedy}")
    if given.other:
        yield from _free_form_findings(given.other, service)
        return
    (fields,) = given.dump().values()
    for at, _, text in options._replace(value=fields).texts():
        if SECRET_KEY.search(text):
            yield error(
                at, "has a $word, which Argo CD takes for a key of its Secret", f"{remedy}, or `other`"
            )
    for field in (field for field in WAITS if options.value.get(field, 0) > 3600 * 10**9):
        yield error((*options.at, field), "is longer than an hour", "shorten it")


def _free_form_findings(other: OtherService, service: Service) -> Iterator[Finding]:
    used = {name: at for at, _, text in service.options.texts() for name in SECRET_KEY.findall(text)}
    for at in (at for name, at in used.items() if name not in other.secret_refs):
        yield error(at, "has a $name that is not among secretRefs", "add it there, or correct it")
    for name, (_, at) in service.secrets.items():
        if name not in used and service.options.shape:
            yield error(
                at, "is not used", did_you_mean(name, used, f"write ${name} in options, or remove it")
            )
    if other.type == "teams":
        problem = "needs the connectors that Microsoft has retired"
        yield warning((*service.options.at[:-1], "type"), problem, "use teamsWorkflows", "Deprecated")
