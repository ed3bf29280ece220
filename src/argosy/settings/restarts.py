"""Restarts the workloads that read a setting only once, when Argosy changes that setting.

The digests come from the live objects, so a Pod is never replaced before the change has arrived.
"""

import hmac
from collections.abc import Iterator

from argosy.argocd.settings_keys import ARGOCD_SECRET, startup_keys_of
from argosy.argocd.workloads import APPLICATION_SET_CONTROLLER, SERVER, Workload
from argosy.core.objects import annotations_of, api_kind_of, canonical_json, dig, digest
from argosy.core.plan import Patch
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Slot
from argosy.settings.ledger import Ledger

WRITTEN_SETTINGS = "argosy.dev/written-settings"
WEBHOOK_SECRETS = "argosy.dev/webhook-secrets"

_CAPTURED_SECRETS = {APPLICATION_SET_CONTROLLER: "webhook.", SERVER: "webhook.azuredevops."}


def restart_patches(argocd: ArgoCd, ledger: Ledger) -> Iterator[Patch]:
    for workload, live in argocd.workloads.items():
        present = annotations_of(dig(live, "spec", "template"))
        # An instance restarts its own workloads. The mark from before it took them over stays as it is,
        # since its removal would restart them once more.
        written = present.get(WRITTEN_SETTINGS) if argocd.instance else _settings_digest(workload, ledger)
        marks = {WRITTEN_SETTINGS: written, WEBHOOK_SECRETS: _secrets_digest(workload, ledger)}
        patch = api_kind_of(live).new(live["metadata"]["name"], argocd.namespace)
        if wanted := {key: mark for key, mark in marks.items() if mark}:
            yield Patch(patch | {"spec": {"template": {"metadata": {"annotations": wanted}}}}, force=True)
        elif marks.keys() & present.keys():
            yield Patch(patch)


def _settings_digest(workload: Workload, ledger: Ledger) -> str | None:
    slots = (Slot(store, key) for store, key in sorted(startup_keys_of(workload.key)))
    written = [(slot.key, ledger.values.get(slot)) for slot in slots if slot in ledger.holders]
    return digest(written) if written else None


def _secrets_digest(workload: Workload, ledger: Ledger) -> str | None:
    """Keyed, because a plain hash of a secret could be guessed at."""
    data, prefix = ledger.data(ARGOCD_SECRET), _CAPTURED_SECRETS.get(workload)
    ours = (slot.key for slot in ledger.holders if slot.store == ARGOCD_SECRET)
    written = {key: data.get(key) for key in ours if prefix and key.startswith(prefix)}
    if not written or "server.secretkey" not in data:
        return None
    return hmac.new(
        data["server.secretkey"].encode(), canonical_json(written).encode(), "sha256"
    ).hexdigest()[:16]
