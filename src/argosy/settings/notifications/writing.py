"""From `spec.notifications` to the keys that it claims."""

from collections.abc import Iterator

from argosy.argocd.workloads import NOTIFICATIONS, NOTIFICATIONS_CM, NOTIFICATIONS_SECRET
from argosy.core.apikinds import SECRET
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import waiting, warning
from argosy.core.names import unique_name
from argosy.core.objects import Obj, encode_data
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim, Contribution, Slot
from argosy.settings.compatibility import Need, unmet
from argosy.settings.config.references import References
from argosy.settings.ledger import Ledger
from argosy.settings.model.notifications import Notifications, NotificationTemplate
from argosy.settings.notifications import keys
from argosy.settings.notifications.services import SPELLINGS, Service, service_of, with_keys
from argosy.settings.notifications.values import Value
from argosy.settings.yaml_text import write_yaml

AT = ("spec", "notifications")


def services_of(spec: Notifications) -> dict[str, Service]:
    return {name: service_of(name, each, (*AT, "services", name)) for name, each in spec.services.items()}


def values_of(spec: Notifications) -> Iterator[Value]:
    """All but the services."""
    for name, template in spec.templates.items():
        yield Value(f"template.{name}", _template(template), (*AT, "templates", name))
    for name, conditions in spec.triggers.items():
        yield Value(f"trigger.{name}", [each.dump() for each in conditions], (*AT, "triggers", name))
    if spec.default_triggers:
        yield Value(keys.DEFAULT_TRIGGERS, spec.default_triggers, (*AT, "defaultTriggers"))
    for name, triggers in spec.service_default_triggers.items():
        yield Value(f"{keys.DEFAULT_TRIGGERS}.{name}", triggers, (*AT, "serviceDefaultTriggers", name))
    yield Value(keys.SUBSCRIPTIONS, [each.dump() for each in spec.subscriptions], (*AT, "subscriptions"))


def _template(template: NotificationTemplate) -> Obj:
    blocks = {SPELLINGS.get(name, name): block for name, block in template.dump().items()}
    if template.webhook:
        # Argo CD's own default is GET, whose body most receivers drop.
        blocks["webhook"] = {name: {"method": "POST"} | each for name, each in blocks["webhook"].items()}
    return blocks


def contribute(spec: Notifications, argocd: ArgoCd, references: References) -> Contribution:
    """The Secrets that it waits for are noted in `references`."""
    result = Contribution([])
    if argocd.has_instance and not argocd.runs(NOTIFICATIONS):
        problem = "sends nothing, as the instance's notifications controller is off"
        remedy = "set spec.notifications.enabled in the ArgoCDInstance"
        result.findings.append(warning(AT, problem, remedy, "ControllerOff"))
        # The instance makes neither object then, and the resource's other settings must not wait for them.
        if not argocd.world.shared(Ledger, argocd.namespace, _has_both_objects):
            return result
    for service in services_of(spec).values():
        since = keys.SERVICE_TYPES.get(service.type)
        too_new = list(unmet([Need(service.options.at, since)] if since else [], argocd.version))
        result.findings += too_new
        result.claims += () if too_new else _service_claims(service, argocd, references)
    result.claims += _plain_claims(spec)
    result.claims = list({claim.slot: claim for claim in result.claims}.values())
    return result


def _has_both_objects(ledger: Ledger) -> bool:
    return all(ledger.objects[store] for store in (NOTIFICATIONS_CM, NOTIFICATIONS_SECRET))


def _plain_claims(spec: Notifications) -> Iterator[Claim]:
    if spec.built_in:
        yield Claim(Slot(NOTIFICATIONS_CM, keys.BUILT_IN_KEY), "true", (*AT, "builtIn"))
    for name, text in spec.context.items():
        yield Claim(Slot(NOTIFICATIONS_CM, keys.CONTEXT, name), text, (*AT, "context", name))
    for key, value, at in values_of(spec):
        if key != keys.SUBSCRIPTIONS:
            yield Claim(Slot(NOTIFICATIONS_CM, key), write_yaml(value), at)
            continue
        for index, (entry, said) in enumerate(map(keys.subscription_entry, value)):
            yield Claim(Slot(NOTIFICATIONS_CM, key, entry), said, (*at, index))


def _service_claims(service: Service, argocd: ArgoCd, references: References) -> Iterator[Claim]:
    """The Platform's claims are written even while it waits. So a service that lacks a secret makes none."""
    names, is_whole = {}, True
    for name, (ref, source) in service.secrets.items():
        key = names[name] = _key_for(ref)
        if key == ref.key and argocd.world.offline:
            continue  # The files show that Secret as the instance makes it, without what users put there.
        text = references.text(ref, source)
        if text and service.type == "github" and (lack := _github_lack(service, name, text, argocd, ref)):
            problem = f'key "{ref.key}" of Secret {ref.name} is not {lack}'
            references.findings.append(waiting(source, problem, "store what GitHub gave", "ReferenceInvalid"))
            text = None
        if key == ref.key:
            is_whole &= bool(text)
        elif text:
            yield Claim(Slot(NOTIFICATIONS_SECRET, key), encode_data({key: text})[key], source)
        else:
            is_whole &= _has_copy(key, argocd)
    if is_whole:
        text = write_yaml(with_keys(service.options.value, names))
        yield Claim(Slot(NOTIFICATIONS_CM, service.options.key), text, service.options.at)


def _key_for(ref: SecretKeyRef) -> str:
    """Argo CD reads one Secret, and there only keys without a dot. Of any other, all share one copy."""
    if ref.name == NOTIFICATIONS_SECRET and keys.SECRET_KEY.fullmatch(f"${ref.key}"):
        return ref.key
    return f"argosy-{unique_name(ref.name, ref.key)}"


def _has_copy(key: str, argocd: ArgoCd) -> bool:
    return argocd.world.shared(
        Ledger, argocd.namespace, lambda ledger: key in ledger.data(NOTIFICATIONS_SECRET)
    )


def _github_lack(service: Service, name: str, text: str, argocd: ArgoCd, ref: SecretKeyRef) -> str | None:
    """What this value should be. With a wrong one, Argo CD would load no service at all."""
    if argocd.world.get(SECRET.ref(ref.name, argocd.namespace)) is None:
        return None  # Offline, it is a placeholder.
    fields = {field for _, field, option in service.options.texts() if option == f"${name}"}
    if fields & {"appid", "installationid"} and not text.isdecimal():
        return "a number"
    return "an RSA private key in PEM" if "privatekey" in fields and not _is_rsa_key(text) else None


def _is_rsa_key(pem: str) -> bool:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        # To prove its primes would hold the event loop for as long as the key's author likes.
        key = load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
    except (TypeError, ValueError, UnsupportedAlgorithm):
        return False
    return isinstance(key, RSAPrivateKey)
