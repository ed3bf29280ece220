"""Patches on a namespace's default ServiceAccount, which Kubernetes makes and others write to as well.

Its `imagePullSecrets` are atomic: whoever applies them holds all, and takes all along on letting go. So
they are edited instead, and an annotation remembers the names that Argosy has added.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from argosy.argocd.patching import Applied, patched
from argosy.core.apikinds import SERVICE_ACCOUNT
from argosy.core.objects import Obj, Ref, annotations_of, dig, ref_of, with_metadata
from argosy.core.plan import Edit, Patch, Plan, Progress
from argosy.core.stamping import digest_key, patch_manager, stamped_patch
from argosy.core.world import Mode, World

ADDED = "argosy.dev/added-pull-secrets"

_PULL_SECRETS = "imagePullSecrets"


def of(namespace: Ref) -> Ref:
    return SERVICE_ACCOUNT.ref("default", namespace.name)


def is_held(status: Obj) -> bool:
    return any(
        each["kind"] == SERVICE_ACCOUNT.kind and each.get("patch") for each in status.get("inventory", ())
    )


def patch(plan: Plan, owner: Ref, live: Obj | None, patches: list[Applied], world: World) -> None:
    """Whoever has `edit` can spoil the account, and must not keep a role by that: each write fails alone."""
    account = of(owner)
    named = SERVICE_ACCOUNT.new(account.name, account.namespace)
    fields = patched(named, patches) if patches else named
    if live is None:
        if patches and world.mode is Mode.LIVE:
            plan.progress = plan.progress or Progress("Patching", f"Waiting for Kubernetes to make {account}")
        elif patches:
            plan.patches.append(Patch(fields))
        return
    wanted, present = _names(fields), _names(live)
    fields.pop(_PULL_SECRETS, None)
    # A name is noted before it is added, and until it is gone.
    added = {*_added(live).intersection(present), *(name for name in wanted if name not in present)}
    if added:
        fields = with_metadata(fields, annotations=annotations_of(fields) | {ADDED: ",".join(sorted(added))})
    if patches or added:
        held, manager = Patch(fields, force=True, independent=True), patch_manager(owner)
        plan.patches.append(held)
        # The edit names the version that it saw, so it follows the patch.
        key = digest_key(manager)
        is_noted = annotations_of(live).get(key) == annotations_of(stamped_patch(held, manager))[key]
        edits = [replace(edit, independent=True) for edit in _edits(live, wanted)]
        plan.edits += edits if is_noted or world.mode is not Mode.LIVE else ()
        if edits:
            plan.progress = plan.progress or Progress("Patching", f"Changing the pull secrets of {account}")


def releasing(teardown: Callable[[Obj, World], Plan]) -> Callable[[Obj, World], Plan]:
    """The engine releases the other fields, but knows nothing of the list."""

    def plan_teardown(namespace: Obj, world: World) -> Plan:
        plan = teardown(namespace, world)
        if is_held(namespace.get("status") or {}) and not plan.blocked:
            live = world.get(of(ref_of(namespace)))
            plan.edits += _edits(live, []) if live else ()
        return plan

    return plan_teardown


def _edits(live: Obj, wanted: list[str]) -> Iterator[Edit]:
    present, surplus = _names(live), _added(live).difference(wanted)
    names = [*(name for name in present if name not in surplus), *(n for n in wanted if n not in present)]
    if names != present:
        # What others add meanwhile must not be lost.
        same = {"resourceVersion": dig(live, "metadata", "resourceVersion")}
        yield Edit(
            ref_of(live), {"metadata": same, _PULL_SECRETS: [{"name": name} for name in names] or None}
        )


def _names(account: Obj) -> list[str]:
    return [each.get("name", "") for each in account.get(_PULL_SECRETS) or ()]


def _added(live: Obj) -> set[str]:
    return set(filter(None, annotations_of(live).get(ADDED, "").split(",")))
