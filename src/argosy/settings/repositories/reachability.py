"""Whether a Repository may be probed, with what, and how the answer shows in its status."""

from argosy.argocd.remotes.remote import REMEDIES, OffLimits, remote_for, with_template
from argosy.core.findings import Blocked, failure, warning
from argosy.core.plan import Condition, Plan, Progress
from argosy.core.status import condition_of
from argosy.core.world import Mode, World
from argosy.platform.model import platform_of
from argosy.settings.model.repository import Repository
from argosy.settings.repositories.probe import Probe, Verdict

_REMEDIES = {
    "Unreachable": "check the URL, or set probe: false if only Argo CD can reach it",
    **REMEDIES,
}


def add_reachability(plan: Plan, repository: Repository, fields: dict[str, str], world: World) -> None:
    if world.mode is not Mode.LIVE:
        return
    try:
        outcome = world.outcome(_probe(repository, fields, world), wait=False)
    except (OffLimits, Blocked) as why:
        plan.conditions.append(Condition("Reachable", None, "NotProbed", str(why)))
        return
    unanswered = outcome.error and Verdict("Unreachable", f"the operator cannot reach it: {outcome.error}")
    if verdict := outcome.value or unanswered or _last_verdict(repository):
        _show(plan, verdict, repository)
    else:
        plan.progress = Progress("Probing", "Argo CD has it, and the operator is trying the URL")
        plan.conditions.append(Condition("Reachable", None, "Probing", "The operator is trying the URL"))


def _last_verdict(repository: Repository) -> Verdict | None:
    """It stands while the same spec is probed again, so that a restart of the operator changes no status."""
    stored = condition_of({"status": repository.status}, "Reachable")
    if stored and stored.get("observedGeneration") == repository.metadata.generation:
        return Verdict(stored["reason"], stored["message"]) if stored["reason"] != "Probing" else None
    return None


def _show(plan: Plan, verdict: Verdict, repository: Repository) -> None:
    status = None if verdict.reason == "NotProbed" else verdict.reason == "Reachable"
    plan.conditions.append(Condition("Reachable", status, verdict.reason, verdict.message))
    if verdict.reason in _REMEDIES:
        field = "spec.auth" if verdict.reason == "WrongCredentials" else "spec.url"
        remedy = _REMEDIES[verdict.reason]
        if repository.spec.type == "oci" and verdict.reason in ("NotFound", "WrongCredentials"):
            remedy += ", or set type: helm if the URL is a folder of charts"
        # The repo server may well have a route that the operator lacks.
        finding = warning if verdict.reason == "Unreachable" else failure
        plan.findings.append(finding(field, verdict.message, remedy, verdict.reason))


def _probe(repository: Repository, fields: dict[str, str], world: World) -> Probe:
    namespace, platform = repository.namespace, platform_of(world)
    if not repository.spec.probe:
        raise OffLimits("Its probe is off", "")
    if repository.spec.auth is None:
        fields = with_template(world, namespace, fields)
    remote = remote_for(world, namespace, fields, platform.allowed_hosts(namespace))
    return Probe(remote.address, remote.secret, remote.trusted, remote.allowed_hosts, remote.tenant)
