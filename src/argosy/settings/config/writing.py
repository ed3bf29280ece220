"""From the fields of an ArgoCDConfig to the keys that it claims."""

from collections.abc import Iterator
from typing import Any

from argosy.argocd.customizations import Kinds
from argosy.argocd.settings_keys import CM, GPG_KEYS_CM, KNOWN_HOSTS_CM, RBAC_CM, TLS_CERTS_CM, find_setting
from argosy.core.fields import SecretKeyRef, seconds_of
from argosy.core.findings import FieldPath
from argosy.core.objects import Obj, without_none
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim, Slot, customization_claim
from argosy.settings.config.fields import WEBHOOK_SECRETS, SetField, set_fields
from argosy.settings.config.rbac import policy_text, role_subject
from argosy.settings.config.references import References
from argosy.settings.config.values import text_of
from argosy.settings.model.config import ArgoCDConfig, ArgoCDConfigSpec
from argosy.settings.model.resources import Actions
from argosy.settings.model.sign_in import Dex, Oidc
from argosy.settings.yaml_text import read_yaml

_KNOWN_HOSTS = "ssh_known_hosts"


def typed_claims(config: ArgoCDConfig, argocd: ArgoCd, references: References) -> Iterator[Claim]:
    spec = config.spec
    for field in set_fields(spec.dump()):
        setting = find_setting(field.store, field.key)
        assert setting
        text = text_of(setting, _shaped(field, spec, argocd, references))
        yield Claim(Slot(field.store, field.key), text, ("spec", *field.path))
    if spec.rbac and (policy := policy_text(spec.rbac)):
        # Argo CD joins all policy keys, so there is room beside someone else's policy.csv.
        spare = Slot(RBAC_CM, f"policy.argosy-{config.name}.csv")
        yield Claim(Slot(RBAC_CM, "policy.csv"), policy, ("spec", "rbac"), spare)
    yield from _customizations(spec)
    yield from _trust(spec, argocd)
    _copy_secrets(spec, references)


def _shaped(field: SetField, spec: ArgoCDConfigSpec, argocd: ArgoCd, references: References) -> Any:
    """The value in Argo CD's own shape, which for most fields is ours."""
    match field.key:
        case "oidc.config" if spec.oidc:
            return _oidc(spec.oidc, references)
        case "dex.config" if spec.dex:
            return _dex(spec.dex, references)
        case "extension.config":
            return {"extensions": field.value}
        case "policy.default":
            return field.value and role_subject(field.value)
        case "resource.exclusions" if spec.resources and spec.resources.keep_default_exclusions:
            defaults = read_yaml(argocd.defaults.get(CM, {}).get(field.key, "[]"))
            return [*(each for each in defaults if each not in field.value), *field.value]
    return field.value


def _oidc(oidc: Oidc, references: References) -> Obj:
    config = oidc.dump()
    if oidc.client_secret_ref:
        del config["clientSecretRef"]
        config["clientSecret"] = references.reference(
            oidc.client_secret_ref, ("spec", "oidc", "clientSecretRef")
        )
    for name in config.keys() & {"userInfoCacheExpiration", "refreshTokenThreshold"}:
        config[name] = f"{seconds_of(config[name])}s"
    return config


def _dex(dex: Dex, references: References) -> Obj:
    connectors = []
    for index, connector in enumerate(dex.connectors):
        at = ("spec", "dex", "connectors", index, "secretRefs")
        secrets = {
            name: references.reference(ref, (*at, name)) for name, ref in connector.secret_refs.items()
        }
        named = {"type": connector.type, "id": connector.id, "name": connector.name}
        connectors.append(named | {"config": connector.config | secrets})
    return dex.settings | without_none({"connectors": connectors, "staticClients": dex.static_clients})


def _customizations(spec: ArgoCDConfigSpec) -> Iterator[Claim]:
    for index, each in enumerate(spec.resources.customizations if spec.resources else ()):
        aspects: Obj = each.dump() | ({"actions": _actions(each.actions)} if each.actions else {})
        kinds = Kinds(aspects.pop("group"), aspects.pop("kind"))
        for aspect, value in aspects.items():
            yield customization_claim(
                kinds, aspect, value, ("spec", "resources", "customizations", index, aspect)
            )


def _actions(actions: Actions) -> Obj:
    definitions = [{"name": action.name, "action.lua": action.lua} for action in actions.definitions]
    merge = without_none({"mergeBuiltinActions": actions.merge_builtin_actions})
    return {"discovery.lua": actions.discovery_lua, "definitions": definitions, **merge}


def _trust(spec: ArgoCDConfigSpec, argocd: ArgoCd) -> Iterator[Claim]:
    if spec.ssh_known_hosts is not None:
        public = argocd.defaults.get(KNOWN_HOSTS_CM, {}).get(_KNOWN_HOSTS, "")
        text = _tidy(f"{public}\n{spec.ssh_known_hosts}")
        lines = dict.fromkeys(filter(str.strip, text.splitlines(keepends=True)))
        yield Claim(Slot(KNOWN_HOSTS_CM, _KNOWN_HOSTS), "".join(lines), ("spec", "sshKnownHosts"))
    for host, pem in spec.tls_certificates.items():
        yield Claim(Slot(TLS_CERTS_CM, host), _tidy(pem), ("spec", "tlsCertificates", host))
    for key_id, armored in spec.gpg_keys.items():
        yield Claim(Slot(GPG_KEYS_CM, key_id), _tidy(armored), ("spec", "gpgKeys", key_id))


def _tidy(text: str) -> str:
    return "".join(f"{line.strip()}\n" for line in text.strip().splitlines())


def _copy_secrets(spec: ArgoCDConfigSpec, references: References) -> None:
    webhooks = spec.webhooks.dump() if spec.webhooks else {}
    for key, field in WEBHOOK_SECRETS.items():
        if field in webhooks:
            references.copy(SecretKeyRef.of(**webhooks[field]), key, ("spec", "webhooks", field))
    for name, account in spec.accounts.items():
        if ref := account.password_hash_secret_ref:
            source: FieldPath = ("spec", "accounts", name, "passwordHashSecretRef")
            references.copy(ref, f"accounts.{name}.password", source)
