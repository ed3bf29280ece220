"""Restarts the workloads that read a setting only once, when Argosy changes that setting."""

import hmac
from collections.abc import Iterator, Mapping
from typing import Any

from argosy.argocd.settings_keys import ARGOCD_SECRET, CM, PARAMS_CM, startup_keys_of
from argosy.argocd.startup import STARTUP_DIGEST, startup_digest
from argosy.argocd.workloads import APPLICATION_SET_CONTROLLER, SERVER, Workload
from argosy.core.objects import annotations_of, api_kind_of, canonical_json, dig, digest
from argosy.core.plan import Patch
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Slot
from argosy.settings.ledger import Ledger

WRITTEN_SETTINGS = "argosy.dev/written-settings"
WEBHOOK_SECRETS = "argosy.dev/webhook-secrets"

_CAPTURED_SECRETS = {APPLICATION_SET_CONTROLLER: "webhook.", SERVER: "webhook.azuredevops."}


def restart_patches(argocd: ArgoCd, ledger: Ledger, settled: Mapping[Slot, Any]) -> Iterator[Patch]:
    written = {slot: ledger.values.get(slot) for slot in ledger.holders}
    key = ledger.data(ARGOCD_SECRET).get("server.secretkey")
    for workload, live in argocd.workloads.items():
        marks = _marks(workload, settled, key)
        # No Pod is replaced before the change has arrived, nor for an edit that is about to be undone.
        if marks != _marks(workload, written, key):
            continue
        present = annotations_of(dig(live, "spec", "template"))
        if argocd.has_instance:
            # It restarts its own workloads. To remove the mark from before it took over would restart them.
            marks[WRITTEN_SETTINGS] = present.get(WRITTEN_SETTINGS)
        elif WRITTEN_SETTINGS not in present and _started_with(present, workload, ledger):
            marks[WRITTEN_SETTINGS] = None
        patch = api_kind_of(live).new(live["metadata"]["name"], argocd.namespace)
        if wanted := {name: mark for name, mark in marks.items() if mark}:
            yield Patch(patch | {"spec": {"template": {"metadata": {"annotations": wanted}}}}, force=True)
        elif marks.keys() & present.keys():
            yield Patch(patch)


def _started_with(annotations: Mapping[str, str], workload: Workload, ledger: Ledger) -> bool:
    """Whether an instance that has since vanished, as with its CRD, left Pods that have the live settings."""
    settings = {name: ledger.data(name) for name in (CM, PARAMS_CM)}
    return annotations.get(STARTUP_DIGEST) == startup_digest(workload, settings)


def _marks(workload: Workload, values: Mapping[Slot, Any], key: str | None) -> dict[str, str | None]:
    """The annotations of its Pods. That of secrets is keyed, because a plain hash could be guessed at."""
    slots = (Slot(*place) for place in startup_keys_of(workload.key))
    settings = {slot.key: values[slot] for slot in slots if slot in values}
    prefix = _CAPTURED_SECRETS.get(workload)
    secrets = {
        slot.key: value
        for slot, value in values.items()
        if prefix and slot.store == ARGOCD_SECRET and slot.key.startswith(prefix)
    }
    keyed = key and hmac.new(key.encode(), canonical_json(secrets).encode(), "sha256").hexdigest()[:16]
    return {
        WRITTEN_SETTINGS: digest(settings) if settings else None,
        WEBHOOK_SECRETS: keyed if secrets else None,
    }
