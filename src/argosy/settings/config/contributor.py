"""What an ArgoCDConfig contributes to the shared objects."""

import base64
import re
from collections.abc import Iterable, Iterator

from argosy.argocd.settings_keys import ARGOCD_SECRET, find_setting
from argosy.argocd.versions import Version
from argosy.core.findings import Finding, conflict, error, waiting, warning
from argosy.instances.model import RESERVED_KEYS
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim, Contribution, Contributor, Slot
from argosy.settings.compatibility import Need, key_findings, unmet
from argosy.settings.config.checks import typed_findings
from argosy.settings.config.extra import extra_claims, extra_findings
from argosy.settings.config.references import References
from argosy.settings.config.writing import typed_claims
from argosy.settings.ledger import Ledger
from argosy.settings.model.config import ArgoCDConfig, ArgoCDConfigSpec


def _contribute(config: ArgoCDConfig, argocd: ArgoCd) -> Contribution:
    references = References(argocd.world, config.namespace, config.name)
    notifications = _notifications(config, argocd, references)
    claims = [
        *typed_claims(config, argocd, references),
        *extra_claims(config.spec),
        *references.claims.values(),
        *notifications.claims,
    ]
    findings = [*references.findings, *_repeats(claims), *unmet(_needs(config.spec), argocd.version)]
    findings += notifications.findings
    for claim in claims:
        if setting := find_setting(*claim.slot[:2]):
            findings += key_findings(claim.source, setting, argocd.version)
        elif _is_password_unhashed(claim) and not argocd.world.offline:
            remedy = "store what `argocd account bcrypt` prints"
            findings.append(waiting(claim.source, "is not a bcrypt hash", remedy, "ReferenceInvalid"))
    reserved = {claim.slot: claim for claim in claims if claim.slot.key in _reserved(claim.slot)}
    if reserved and argocd.has_instance:
        live = argocd.world.shared(
            Ledger,
            config.namespace,
            lambda ledger: {slot: (ledger.values.get(slot), ledger.holders.get(slot)) for slot in reserved},
        )
        findings += (_on_reserved(reserved[slot], value) for slot, (value, _) in live.items())
        # One that it wrote before an instance took over is held on to, so that the key is never missing.
        name = f"{config.kind}/{config.name}"
        claims = [claim for claim in claims if claim.slot not in live or live[claim.slot][1] == name]
    return Contribution(claims, findings)


def _check(config: ArgoCDConfig, argocd: ArgoCd) -> Iterator[Finding]:
    yield from typed_findings(config.spec, argocd)
    yield from extra_findings(config.spec, argocd)
    if config.spec.notifications:
        from argosy.settings.notifications.checks import notification_findings

        yield from notification_findings(config, config.spec.notifications, argocd)


def _notifications(config: ArgoCDConfig, argocd: ArgoCd, references: References) -> Contribution:
    if config.spec.notifications is None:
        return Contribution([])
    from argosy.settings.notifications.writing import contribute  # Most commands never need it.

    return contribute(config.spec.notifications, argocd, references)


def _repeats(claims: Iterable[Claim]) -> Iterator[Finding]:
    first: dict[Slot, Claim] = {}
    for claim in claims:
        if (earlier := first.setdefault(claim.slot, claim)) is not claim and not earlier.spare:
            other = error(earlier.source, "", "").field
            yield error(claim.source, f"sets {claim.slot.key}, and so does {other}", "remove one of them")
        elif earlier is not claim:
            yield error(claim.source, "is written from spec.rbac", "move these lines to spec.rbac.csv")


def _needs(spec: ArgoCDConfigSpec) -> Iterator[Need]:
    """Those inside a value. A whole key's version is in the table of settings."""
    if spec.oidc and spec.oidc.azure:
        yield Need("spec.oidc.azure", Version(3, 0))
    for index, each in enumerate(spec.resources.customizations if spec.resources else ()):
        if each.actions and each.actions.merge_builtin_actions:
            at = ("spec", "resources", "customizations", index, "actions", "mergeBuiltinActions")
            yield Need(at, Version(2, 13))


def _is_password_unhashed(claim: Claim) -> bool:
    is_password = claim.slot.store == ARGOCD_SECRET and claim.slot.key.startswith("accounts.")
    return is_password and not re.fullmatch(rb"\$2[abxy]?\$\d\d\$.{53}", base64.b64decode(claim.value))


def _reserved(slot: Slot) -> dict[str, str]:
    return RESERVED_KEYS.get(slot.store, {})


def _on_reserved(claim: Claim, live_value: str | None) -> Finding:
    """Where the instance has the same value, the other settings go on."""
    finding = warning if live_value == claim.value else conflict
    remedy = f"remove it here, and use {_reserved(claim.slot)[claim.slot.key]} there"
    return finding(claim.source, "is decided by the ArgoCDInstance", remedy)


CONTRIBUTOR = Contributor(ArgoCDConfig, _contribute, _check)
