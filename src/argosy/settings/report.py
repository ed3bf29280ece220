"""What an instance must know of its settings: whether it may follow its channel, and what is enforced."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from argosy.argocd.settings_keys import find_setting
from argosy.argocd.versions import Version
from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.findings import Blocked
from argosy.core.marks import is_paused
from argosy.core.status import bounded
from argosy.core.world import World
from argosy.instances.model import holder_in, instance_in, version_of
from argosy.instances.model.report import SETTINGS_REPORT, Report
from argosy.platform.model import platform_of
from argosy.settings.argocd import ArgoCd
from argosy.settings.settlement import PLATFORM, Settlement
from argosy.settings.upgrade import changes

_MAX_LINES, _MAX_LINE = 5, 400


def report_annotation(argocd: ArgoCd, settlement: Settlement) -> dict[str, str]:
    checked, breaks = "", []
    if move := argocd.world.shared(_move_in, argocd.namespace, lambda move: move):
        checked, present, target = move[1], *map(Version.parse, move)
        breaks = [
            f"{subject or 'Argo CD'}: {finding}"
            for subject, finding in changes(argocd.world, argocd.namespace, present, target, settlement)
            if finding.blocks
        ]
    enforced: dict[str, list[str]] = defaultdict(list)
    for slot in sorted(settlement.holders.slots_of(PLATFORM)):
        setting = find_setting(slot.store, slot.key)
        enforced[slot.store] += [slot.key] if setting and setting.env else []
    unmet = [str(replace(finding, path=finding.path[1:])) for finding in settlement.unmet]
    report = Report(checked, _few(breaks), dict(enforced), _few(unmet), _outage(argocd, settlement))
    return {} if report == Report() else {SETTINGS_REPORT: msgspec.json.encode(report).decode()}


def _outage(argocd: ArgoCd, settlement: Settlement) -> str:
    """Offline, the file itself is told of its faults."""
    if argocd.world.offline or not settlement.ledger.data(NOTIFICATIONS_CM):
        return ""
    from argosy.settings.notifications.handwritten import outage_in

    return bounded(argocd.world.shared(outage_in, argocd.namespace, lambda each: str(each or "")), _MAX_LINE)


def _move_in(world: World, namespace: str) -> tuple[str, str] | None:
    """From which version to which. A paused instance is judged only once it is resumed."""
    try:
        instance = None if is_paused(holder_in(world, namespace)) else instance_in(world, namespace)
        if instance is None or instance.spec.channel is None:
            return None
        present, target = (
            version_of(instance, world),
            platform_of(world).instances.version_on(instance.spec.channel),
        )
    except Blocked:
        return None
    return (str(present), str(target)) if target and str(target) != str(present) else None


def _few(lines: Sequence[str]) -> list[str]:
    more = [f"and {len(lines) - _MAX_LINES} more"] if len(lines) > _MAX_LINES else []
    return [bounded(line, _MAX_LINE) for line in lines[:_MAX_LINES]] + more
