"""What would break, or behave differently, if an Argo CD ran another version."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from argosy.argocd.settings_keys import CM, GPG_KEYS_CM, PARAMS_CM, RBAC_CM, find_setting, settings_of
from argosy.argocd.versions import Version
from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.findings import Blocked, Finding, Severity, error, warning
from argosy.core.objects import Ref, ref_of
from argosy.core.world import World
from argosy.instances.model import RESERVED_KEYS
from argosy.platform.model import PLATFORM_REF
from argosy.settings import health
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Slot
from argosy.settings.compatibility import INCOMPATIBLE, key_findings, unmet
from argosy.settings.config import contributor as config
from argosy.settings.config.rbac import lacks_logs_rule
from argosy.settings.ledger import store_ref
from argosy.settings.members import settle
from argosy.settings.model import (
    ArgoCDConfig,
    ConfigManagementPlugin,
    CustomHealthCheck,
    Repository,
    RepositoryCredentials,
)
from argosy.settings.plugins.checks import plugin_needs
from argosy.settings.repositories.checks import needs_of
from argosy.settings.settlement import PLATFORM, Settlement

Settings = Mapping[Slot, Any]


class Change(NamedTuple):
    """An error would break; a warning would behave differently."""

    subject: Ref | None
    """None for the namespace's Argo CD as a whole."""
    finding: Finding


def _cm(settings: Settings, key: str) -> Any:
    return settings.get(Slot(CM, key))


def _loses_logs(settings: Settings) -> bool:
    policy = "\n".join(text for slot, text in settings.items() if slot.key.endswith(".csv"))
    return _cm(settings, "server.rbac.log.enforce.enable") != "true" and lacks_logs_rule(policy)


_CRD_OUTGROWS_APPLY = warning(
    "", "the ApplicationSet CRD outgrows a plain `kubectl apply`", "apply it with --server-side"
)
_BEHAVIOUR: tuple[tuple[Version, Callable[[Settings], object], Finding], ...] = (
    (
        Version(3, 0),
        _loses_logs,
        error("policy.csv", "roles that can see an application lose its logs", "allow them get on logs"),
    ),
    (
        Version(3, 0),
        lambda settings: _cm(settings, "dex.config"),
        warning(
            "dex.config",
            "a user's subject becomes the provider's own user ID, not Dex's encoded one",
            "rewrite policy lines that name single users",
        ),
    ),
    (
        Version(3, 0),
        lambda settings: _cm(settings, "cluster.inClusterEnabled") == "false",
        warning(
            "cluster.inClusterEnabled",
            "existing applications on this cluster stop syncing too",
            "move them, or remove the setting",
        ),
    ),
    (
        Version(3, 0),
        lambda settings: not _cm(settings, "resource.exclusions"),
        warning(
            "resource.exclusions",
            "a standard install no longer syncs Endpoints, EndpointSlices and some report kinds",
            "set the exclusions yourself if Git holds such objects",
        ),
    ),
    (
        Version(3, 0),
        lambda _: True,
        warning(
            "",
            "the metrics argocd_app_sync_status, argocd_app_health_status and argocd_app_created_time go",
            "use argocd_app_info",
        ),
    ),
    (Version(3, 3), lambda _: True, _CRD_OUTGROWS_APPLY),
    (
        Version(3, 4),
        lambda _: True,
        warning(
            "",
            "an application is Missing only if all its objects are",
            "let alerts look at the sync status too",
        ),
    ),
    (
        Version(3, 5),
        lambda _: True,
        warning(
            "",
            "Helm 4 renders all charts, treats null values differently, and expects TLS of every registry",
            "compare the manifests, and give each plain-HTTP registry, a dependency's too, "
            "a Repository with plainHTTP and without insecure",
        ),
    ),
    (
        Version(3, 5),
        lambda _: True,
        warning("", "UI extensions that were built for React 16 may not load", "rebuild any that you use"),
    ),
    (
        Version(3, 5),
        lambda settings: _cm(settings, "application.sync.impersonation.enabled") == "true",
        warning(
            "application.sync.impersonation.enabled",
            "logs, events, actions and deletions use the project's ServiceAccount too",
            "give it those rights",
        ),
    ),
    (
        Version(3, 5),
        lambda settings: any(slot.store == GPG_KEYS_CM for slot in settings),
        warning(GPG_KEYS_CM, "a project's signatureKeys are deprecated", "move them to its sourceIntegrity"),
    ),
)


def changes(
    world: World, namespace: str, present: Version, target: Version, settlement: Settlement | None = None
) -> Iterator[Change]:
    before, after = _at_version(world, namespace, present), _at_version(world, namespace, target)
    settlement = settlement or settle(before)
    ledger = settlement.ledger
    settings = ledger.values | settlement.values
    yield from _resource_breaks(after)
    yield from _key_breaks(settlement, namespace, present, target)
    yield from _notification_breaks(settlement, namespace, present, target)
    yield from (Change(None, finding) for finding in _new_defaults(settings, before, present, target))
    for since, holds, finding in _BEHAVIOUR:
        if finding is _CRD_OUTGROWS_APPLY and before.has_instance:
            continue  # `argosy install` applies an instance's CRDs.
        if present < since <= target and holds(settings):
            yield Change(None, replace(finding, reason="BehaviourChanged"))


def _at_version(world: World, namespace: str, version: Version) -> ArgoCd:
    argocd = ArgoCd(world, namespace)
    argocd.version = version
    return argocd


def _resource_breaks(argocd: ArgoCd) -> Iterator[Change]:
    world, version = argocd.world, argocd.version
    judges: dict[Any, Callable[[Any], Iterable[Finding]]] = {
        ArgoCDConfig: lambda resource: config.CONTRIBUTOR.contribute(resource, argocd).findings,
        CustomHealthCheck: lambda resource: health.CONTRIBUTOR.contribute(resource, argocd).findings,
        Repository: lambda repository: unmet(needs_of(repository.spec), version),
        RepositoryCredentials: lambda credentials: unmet(needs_of(credentials.spec), version),
        ConfigManagementPlugin: lambda plugin: unmet(plugin_needs(plugin), version),
    }
    for model, judge in judges.items():
        for obj in world.list(model.api_kind(), argocd.namespace):
            try:
                found = [
                    finding for finding in judge(world.parsed(model, obj)) if finding.reason == INCOMPATIBLE
                ]
            except Blocked as invalid:
                found = list(invalid.findings)
            yield from (Change(ref_of(obj), replace(finding, severity=Severity.ERROR)) for finding in found)


def _key_breaks(
    settlement: Settlement, namespace: str, present: Version, target: Version
) -> Iterator[Change]:
    """Of the keys that no spec here tells of: someone else's, the Platform's, and those of a resource that is
    paused, or is still to be restored."""
    ledger = settlement.ledger
    foreign = {slot: text for slot, text in ledger.values.items() if slot not in ledger.holders}
    for slot, text in (foreign | settlement.values).items():
        setting, holder = find_setting(slot.store, slot.key), settlement.holders.get(slot, "")
        if text and not settlement.is_admitted(holder) and setting and setting.exists_in(present.release):
            subject = PLATFORM_REF if holder == PLATFORM else store_ref(slot.store, namespace)
            field = ("spec", "instances", "config") if holder == PLATFORM else ("data", slot.key)
            for finding in key_findings(field, setting, target):
                if finding.reason == INCOMPATIBLE:
                    yield Change(subject, replace(finding, severity=Severity.ERROR))


def _notification_breaks(
    settlement: Settlement, namespace: str, present: Version, target: Version
) -> Iterator[Change]:
    """Of the keys that would stay as they are. One that the target cannot read would silence all."""
    if data := settlement.ledger.data(NOTIFICATIONS_CM):
        from argosy.settings.notifications.handwritten import faults

        holders = {key: settlement.holders.get(Slot(NOTIFICATIONS_CM, key), "") for key in data}
        staying = {key: text for key, text in data.items() if not settlement.is_admitted(holders[key])}
        known = set(faults(staying, present))
        for fault in (fault for fault in faults(staying, target) if fault not in known):
            yield Change(store_ref(NOTIFICATIONS_CM, namespace), fault)


def _new_defaults(settings: Settings, argocd: ArgoCd, present: Version, target: Version) -> Iterator[Finding]:
    for store in (CM, RBAC_CM, PARAMS_CM):
        pinned = RESERVED_KEYS.get(store, {}) if argocd.instance else {}
        for key, setting in settings_of(store).items():
            old, new = setting.default_in(present.release), setting.default_in(target.release)
            if old != new and key not in pinned and not settings.get(Slot(store, key)):
                problem = f'its default in {store} changes from "{old}" to "{new}"'
                yield warning(key, problem, f'set it to "{old}" to keep that', "DefaultChanged")
