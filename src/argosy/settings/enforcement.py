"""The Platform's `config`: one more ArgoCDConfig for each instance, whose keys no one else can have.

Its Secrets are read in the instance's namespace. A team can read its own `argocd-secret`, so a value that
was copied there from the platform's namespaces would be given away.
"""

from collections.abc import Iterator
from dataclasses import replace

from argosy.argocd.settings_keys import find_setting
from argosy.argocd.versions import Version
from argosy.core.apikinds import SECRET
from argosy.core.findings import Blocked, Finding, Severity, error, waiting
from argosy.core.marks import API_VERSION
from argosy.core.objects import Obj
from argosy.core.parsing import parse
from argosy.core.snapshot import Snapshot
from argosy.core.world import World
from argosy.instances.model import RESERVED_KEYS
from argosy.platform.model import PLATFORM_REF, InstanceRules, platform_of
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim
from argosy.settings.compatibility import INCOMPATIBLE
from argosy.settings.config.contributor import CONTRIBUTOR
from argosy.settings.health import LUA_PENDING
from argosy.settings.ledger import Ledger, store_ref
from argosy.settings.model import ArgoCDConfig
from argosy.settings.settlement import PLATFORM, Member

# It becomes part of keys, and with its capital is the name of no team's resource.
_NAME = "Platform"


def check_config(rules: InstanceRules, world: World) -> Iterator[Finding]:
    """For the Platform itself, with what each version that it names would ignore."""
    try:
        config = _as_resource(rules.config, "")
        findings = _own_findings(config, world)
        for text in dict.fromkeys([rules.default_version, *rules.channels.values()]):
            at_version = CONTRIBUTOR.contribute(config, _any_argocd(Snapshot(), Version.parse(text)))
            ignored = (finding for finding in at_version.findings if finding.reason == INCOMPATIBLE)
            findings += (replace(finding, severity=Severity.WARNING) for finding in ignored)
    except Blocked as invalid:
        findings = list(invalid.findings)
    for finding in dict.fromkeys(findings):
        yield replace(finding, path=("spec", "instances", "config", *finding.path[1:]))


def platform_member(argocd: ArgoCd, ledger: Ledger) -> tuple[Member | None, list[Finding]]:
    """With what does not work here. Nothing that a team controls holds back the other keys."""
    world, held = argocd.world, ledger.held_by(PLATFORM)
    if not argocd.has_instance:
        return None, []
    try:
        if not ((spec := platform_of(world).instances.config) or held):
            return None, []
        if world.get(PLATFORM_REF) is None:
            remedy = "restore it, or apply one with an empty spec"
            raise Blocked(waiting("", "the keys stay as they were, since the Platform is missing", remedy))
        config = _as_resource(spec, argocd.namespace)
        if mistakes := [finding for finding in _own_findings(config, world) if finding.blocks]:
            raise Blocked(*mistakes)
        contribution = CONTRIBUTOR.contribute(config, argocd)
    except Blocked as invalid:
        is_undecided = all(finding.reason == LUA_PENDING for finding in invalid.findings)
        return Member(PLATFORM, None, is_undecided), [] if is_undecided else list(invalid.findings)
    unmet = [finding for finding in contribution.findings if finding.blocks or finding.reason == INCOMPATIBLE]
    claims = {
        claim.spare or claim.slot: replace(claim, slot=claim.spare or claim.slot, spare=None)
        for claim in contribution.claims
        if ledger.exists(claim.slot.store) and not _is_dropped(claim, argocd.version)
    }
    if any(finding.severity is Severity.WAITING for finding in unmet):
        # A copy outlives the Secret that it was made from: without it, a webhook would take any caller.
        copies = (slot for slot in held if store_ref(slot.store, "").api_kind == SECRET)
        claims = {
            slot: Claim(slot, ledger.values[slot], ()) for slot in copies if slot in ledger.values
        } | claims
    return Member(PLATFORM, list(claims.values())), unmet


def _as_resource(spec: Obj, namespace: str) -> ArgoCDConfig:
    metadata = {"name": _NAME, "namespace": namespace}
    return parse(
        ArgoCDConfig, {"apiVersion": API_VERSION, "kind": "ArgoCDConfig", "metadata": metadata, "spec": spec}
    )


def _own_findings(config: ArgoCDConfig, world: World) -> list[Finding]:
    """Those that hold for every instance, whatever its version, its Secrets and its other settings."""
    contribution = CONTRIBUTOR.contribute(config, _any_argocd(Snapshot(), None))
    findings = [*CONTRIBUTOR.check(config, _any_argocd(world, None)), *contribution.findings]
    for claim in contribution.claims:
        if field := RESERVED_KEYS.get(claim.slot.store, {}).get(claim.slot.key):
            findings.append(error(claim.source, "is decided by each ArgoCDInstance", f"use its {field}"))
    return findings


def _any_argocd(world: World, version: Version | None) -> ArgoCd:
    argocd = ArgoCd(world, "")
    argocd.version, argocd.has_instance, argocd.defaults = version, False, {}
    return argocd


def _is_dropped(claim: Claim, version: Version | None) -> bool:
    setting = find_setting(claim.slot.store, claim.slot.key)
    return bool(setting and version and setting.is_removed_in(version.release))
