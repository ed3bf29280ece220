"""One patch for each shared object of a namespace, so that Argo CD rebuilds its caches once for a change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from argosy.argocd.settings_keys import ARGOCD_SECRET, CM
from argosy.argocd.workloads import CONFIG_MAPS, NOTIFICATIONS, NOTIFICATIONS_CM, NOTIFICATIONS_SECRET
from argosy.core.findings import Blocked
from argosy.core.objects import Ref, annotations_of
from argosy.core.plan import Edit, Patch, Plan
from argosy.core.world import NotYetKnown, World
from argosy.instances.model import RESERVED_KEYS
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Slot
from argosy.settings.ledger import STORES, Ledger, data_of, record_of, store_ref
from argosy.settings.members import member_ref, settlement_in
from argosy.settings.model import HAND_BACK, SETTINGS_MARK
from argosy.settings.report import report_annotation
from argosy.settings.restarts import restart_patches
from argosy.settings.settlement import Settlement


def plan_settings(namespace: str, world: World) -> Plan:
    settlement = world.shared(settlement_in, namespace, lambda whole: whole)
    if not settlement.complete:
        raise NotYetKnown
    argocd, ledger = ArgoCd(world, namespace), settlement.ledger
    if argocd.has_instance and not ledger.has_record(CM) and not _is_furnished(argocd, ledger):
        return Plan()
    return Plan(
        patches=[
            *_store_patches(argocd, ledger, settlement),
            *restart_patches(argocd, ledger, settlement.values),
        ],
        edits=list(_removals(argocd, ledger, settlement)),
    )


def _is_furnished(argocd: ArgoCd, ledger: Ledger) -> bool:
    """A new instance starts its workloads on the first patch, so that one must be complete."""
    stores = [*CONFIG_MAPS, ARGOCD_SECRET]
    with suppress(Blocked):  # An invalid instance starts nothing.
        stores += (NOTIFICATIONS_CM, NOTIFICATIONS_SECRET) if argocd.runs(NOTIFICATIONS) else ()
    return all(map(ledger.exists, stores))


def _store_patches(argocd: ArgoCd, ledger: Ledger, settlement: Settlement) -> Iterator[Patch]:
    settled = settlement.values
    for store in filter(ledger.exists, STORES):
        values = {slot: value for slot, value in settled.items() if slot.store == store}
        new = store_ref(store, argocd.namespace).api_kind.new
        if values or (store == CM and argocd.has_instance):
            holders = {slot: settlement.holders[slot] for slot in values}
            record = {SETTINGS_MARK: record_of(holders)}
            record |= report_annotation(argocd, settlement) if store == CM and argocd.has_instance else {}
            data = {"data": data_of(values)} if values else {}
            # Forced, to put back what someone edited. The settlement has kept others' keys out.
            obj = new(store, argocd.namespace, annotations=record, **data)
            yield Patch(obj, force=True, wanted_by=_wanted_by(holders, argocd))
        elif ledger.has_record(store):
            yield Patch(new(store, argocd.namespace))


def _wanted_by(holders: Mapping[Slot, str], argocd: ArgoCd) -> dict[str, list[Ref]]:
    members = defaultdict(list)
    for slot, name in holders.items():
        if ref := member_ref(name, argocd):
            members[f"data.{slot.key}"].append(ref)
    return members


def _removals(argocd: ArgoCd, ledger: Ledger, settlement: Settlement) -> Iterator[Edit]:
    """A key that was handed over with its value unchanged has two managers, and outlives our release."""
    kept = {slot.whole for slot in settlement.values}
    for store in STORES:
        reserved = RESERVED_KEYS.get(store, {}) if argocd.has_instance else {}
        gone = {slot.key for slot in ledger.holders if slot.store == store and slot.whole not in kept}
        gone = (
            set()
            if annotations_of(ledger.objects[store]).get(HAND_BACK) == "true"
            else gone - reserved.keys()
        )
        gone |= {s.key for s in settlement.evicted if s.store == store and not s.entry and s not in kept}
        if gone:
            yield Edit(store_ref(store, argocd.namespace), {"data": dict.fromkeys(sorted(gone))})
