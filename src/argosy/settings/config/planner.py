"""The plan of an ArgoCDConfig, with the advice that depends on all other settings of its Argo CD."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from argosy.argocd.settings_keys import ARGOCD_SECRET, CM, KNOWN_HOSTS_CM, PARAMS_CM, find_setting
from argosy.argocd.versions import Version
from argosy.argocd.workloads import PART_OF
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import Blocked, Finding, warning
from argosy.core.objects import Obj, dig
from argosy.core.parsing import parse
from argosy.core.plan import Plan
from argosy.core.text import counted
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim, Slot
from argosy.settings.config.contributor import CONTRIBUTOR
from argosy.settings.config.reading import secret_ref_of
from argosy.settings.config.references import References
from argosy.settings.ledger import Ledger
from argosy.settings.limits import MAX_SECRET_REFS
from argosy.settings.members import settlement_in
from argosy.settings.membership import plan_with_claims
from argosy.settings.model.config import ArgoCDConfig
from argosy.settings.yaml_text import read_yaml

_SSO_KEYS = ("oidc.config", "dex.config")
_TRACKING_KEYS = ("installationID", "application.resourceTrackingMethod", "application.instanceLabelKey")
_CONTEXTUAL = {
    *(Slot(CM, key) for key in (*_SSO_KEYS, *_TRACKING_KEYS, "admin.enabled")),
    Slot(KNOWN_HOSTS_CM, "ssh_known_hosts"),
}


def plan_config(config: ArgoCDConfig, world: World) -> Plan:
    argocd = ArgoCd(world, config.namespace)
    plan, claims = plan_with_claims(CONTRIBUTOR, config, argocd)
    if plan.blocked:
        return plan
    # Only the few resources that have one of these keys depend on what the others set.
    if contextual := [claim for claim in claims if claim.slot in _CONTEXTUAL]:
        settlement = world.shared(settlement_in, config.namespace, lambda whole: whole, current=False)
        ledger = settlement.ledger
        settings = ledger.values | settlement.values | {claim.slot: claim.value for claim in claims}
        for claim in contextual:
            plan.findings += _on_sign_in(claim, settings)
            plan.findings += _on_tracking(claim, ledger)
            if claim.slot.store == KNOWN_HOSTS_CM and ledger.is_foreign(claim.slot):
                plan.findings += _on_known_hosts(claim, ledger.values[claim.slot])
            if claim.slot.key in _SSO_KEYS:
                plan.findings += _dangling(claim, settings, References(world, config.namespace, config.name))
    for claim in claims:
        plan.findings += _traps(claim, argocd) if claim.slot.store == CM else _unread(claim, argocd)
    return plan


def _on_sign_in(claim: Claim, settings: Mapping[Slot, Any]) -> Iterator[Finding]:
    key, keys = claim.slot.key, {slot.key for slot, value in settings.items() if slot.store == CM and value}
    if key in _SSO_KEYS and "url" not in keys:
        yield warning(claim.source, "no one can sign in by it until Argo CD knows its URL", "set spec.url")
    others = keys - {"accounts.admin", "accounts.admin.enabled"}
    has_other_way = any(other in _SSO_KEYS or other.startswith("accounts.") for other in others)
    if key == "admin.enabled" and claim.value == "false" and not has_other_way:
        yield warning(claim.source, "leaves no way to sign in", "add oidc, dex or accounts")


def _traps(claim: Claim, argocd: ArgoCd) -> Iterator[Finding]:
    key = claim.slot.key
    if key == "cluster.inClusterEnabled" and claim.value == "false":
        yield warning(claim.source, "stops all syncs to this cluster, even if a Secret names it", "")
    elif key == "resource.exclusions" and "EndpointSlice" not in claim.value and not argocd.has_instance:
        version = argocd.version
        if version and version >= Version(3, 0):
            problem = "takes the place of the exclusions in Argo CD's own manifests, such as EndpointSlice"
            yield warning(claim.source, problem, "copy those here, or the controller will watch them all")


def _on_tracking(claim: Claim, ledger: Ledger) -> Iterator[Finding]:
    if (
        claim.slot.key in _TRACKING_KEYS
        and ledger.objects[CM]
        and ledger.values.get(claim.slot) != claim.value
    ):
        problem = "Argo CD will not know the objects that it deployed as its own until their next sync"
        yield warning(claim.source, problem, "sync every application after this change")


def _on_known_hosts(claim: Claim, present: str) -> Iterator[Finding]:
    """All hosts are in one key, so to take it over from someone else is to replace their list."""

    def hosts(text: str) -> set[str]:
        return set(re.findall(r"^ *([^#@\s]\S*)", text, re.MULTILINE))

    if gone := sorted(hosts(present) - hosts(claim.value)):
        problem = f"takes the place of a list with {counted(len(gone), 'other host')}, such as {gone[0]}"
        yield warning(claim.source, problem, f"copy those that you use from {KNOWN_HOSTS_CM}")


def _unread(claim: Claim, argocd: ArgoCd) -> Iterator[Finding]:
    """A workload reads a parameter only if its Pod passes it in, and someone else wrote these Pods."""
    setting = find_setting(*claim.slot[:2])
    if claim.slot.store != PARAMS_CM or setting is None:
        return
    if claim.slot.key == "applicationsetcontroller.namespaces" and claim.value:
        problem = "stops that controller, unless SCM providers are switched off or listed"
        yield warning(claim.source, problem, "see spec.parameters.applicationSet.scmProviders")
    if claim.slot.key == "application.namespaces" and claim.value:
        problem = "makes Argo CD watch Applications in the whole cluster, for which Roles are not enough"
        yield warning(
            claim.source, problem, "give it cluster-wide rights, and set sourceNamespaces in projects"
        )
    for workload, obj in argocd.workloads.items() if not argocd.has_instance else ():
        if workload.key in setting.env and not _passes(obj, claim.slot.key):
            problem = f"has no effect on {obj['metadata']['name']}, whose Pods are not given this key"
            yield warning(claim.source, problem, f"pass it as the variable {setting.env[workload.key]}")


def _passes(workload: Obj, key: str) -> bool:
    containers = dig(workload, "spec", "template", "spec", "containers", default=[])
    variables = (variable for container in containers for variable in container.get("env") or ())
    return any(dig(variable, "valueFrom", "configMapKeyRef", "key") == key for variable in variables)


def _dangling(claim: Claim, settings: Mapping[Slot, Any], references: References) -> Iterator[Finding]:
    """Argo CD would use a reference that it cannot resolve as if it were the value."""
    texts = dict.fromkeys(filter(secret_ref_of, _texts(read_yaml(claim.value))))
    for text in islice(texts, MAX_SECRET_REFS):
        with suppress(Blocked):
            ref = parse(SecretKeyRef, secret_ref_of(text) or {})
            if ref.name == ARGOCD_SECRET and Slot(ARGOCD_SECRET, ref.key) in settings:
                continue
            if not references.is_visible(ref.name):
                ((label, value),) = PART_OF.items()
                yield warning(
                    claim.source, f"Argo CD does not see Secret {ref.name}", f"label it {label}={value}"
                )
            elif references.text(ref, claim.source) is None:
                missing = references.findings.pop()
                yield warning(claim.source, missing.problem, missing.remedy, missing.reason)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
    elif isinstance(value, str):
        yield value
