"""All that can be wrong in `spec.notifications`, beyond the types of its fields."""

from collections.abc import Iterator
from dataclasses import replace

from argosy.argocd.workloads import NOTIFICATIONS
from argosy.core.findings import FieldPath, Finding, Severity, conflict, error, failure, waiting, warning
from argosy.core.world import Mode
from argosy.settings.argocd import ArgoCd
from argosy.settings.model import ArgoCDConfig
from argosy.settings.model.notifications import Notifications
from argosy.settings.notifications.handwritten import outage_in
from argosy.settings.notifications.keys import Name
from argosy.settings.notifications.names import Definitions, Unknown, declared_in
from argosy.settings.notifications.services import OUR_SPELLINGS, service_findings
from argosy.settings.notifications.values import references_in, value_findings
from argosy.settings.notifications.writing import AT, services_of, values_of

References = list[tuple[Name, FieldPath]]


def notification_findings(config: ArgoCDConfig, spec: Notifications, argocd: ArgoCd) -> Iterator[Finding]:
    services = services_of(spec)
    values = [*(service.options for service in services.values()), *values_of(spec)]
    for each in values:
        for finding in value_findings(each, argocd.version):
            # What Argo CD would pass over in silence is a mistake too.
            yield replace(
                finding, severity=Severity.ERROR, reason="InvalidSpec", path=_as_written(finding.path)
            )
    for name, service in services.items():
        yield from service_findings(spec.services[name], service)
    for name, template in spec.templates.items():
        if not template.dump():
            yield error((*AT, "templates", name), "says nothing", "add a message")
        for target in template.webhook or ():
            if target in services and services[target].type != "webhook":
                at = (*AT, "templates", name, "webhook", target)
                yield error(at, "is for a service that is no webhook", "name a webhook, or remove it")
    own = set(declared_in(spec.dump()))
    others = [(name, at) for each in values for name, at in references_in(each) if name not in own]
    if argocd.namespace:
        yield from _on_names_of_others(others, own, f"{config.kind}/{config.name}", argocd)
        yield from _on_delivery(argocd)
    else:
        # The Platform's `config` is for every instance, so it can count on no team's names.
        unknown = Unknown(own)
        yield from (error(at, *unknown(name)) for name, at in others)


def _as_written(path: FieldPath) -> FieldPath:
    is_block = path[2:3] == ("templates",) and len(path) > 4
    return (*path[:4], OUR_SPELLINGS.get(str(path[4]), path[4]), *path[5:]) if is_block else path


def _on_names_of_others(used: References, own: set[Name], member: str, argocd: ArgoCd) -> list[Finding]:
    """Admission only warns of these, and the operator waits, so the order of resources does not matter."""
    is_live = argocd.world.mode is Mode.LIVE

    def findings(definitions: Definitions) -> Iterator[Finding]:
        unknown = None
        for name, at in used:
            if (definer := definitions.definer(name, but=member)) is None:
                unknown = unknown or Unknown([*own, *definitions.names(but=member)])
                yield (waiting if is_live else conflict)(at, *unknown(name), "ReferenceNotFound")
            elif is_live and name not in definitions.written:
                what = " ".join(name).strip()
                problem = f"{definer.replace('/', ' ')} defines {what}, but that is not in effect"
                yield warning(at, problem, "see its status", "ReferenceNotReady")

    return (
        argocd.world.shared(Definitions, argocd.namespace, lambda each: list(findings(each))) if used else []
    )


def _on_delivery(argocd: ArgoCd) -> Iterator[Finding]:
    """Why nothing would be sent, however right this resource is."""
    if argocd.world.offline:
        return
    if cause := argocd.world.shared(outage_in, argocd.namespace, lambda outage: outage):
        yield failure(AT, cause.problem, cause.remedy, cause.reason)
    if not argocd.has_instance and argocd.workloads and NOTIFICATIONS not in argocd.workloads:
        problem = "sends nothing, as this Argo CD has no notifications controller"
        yield warning(AT, problem, "install it", "ControllerOff")
