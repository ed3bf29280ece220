"""A revision and a hotfix change a cluster one after the other, so that each answers for its own failures."""

from argosy.core.text import some
from argosy.fleet.components.hotfixes.overlay import is_replaced_by, masked_by
from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Fail, Pass, Step, Wait


def gate(step: Step, member: ClusterState) -> Answer:
    trial, failure = member.hotfix_trial, member.hotfix_failure
    if not (trial or failure) or step.state.must_return(member):
        return Pass()
    if trial and trial.pending:
        return Wait(f"hotfix {trial.hotfix} goes first")
    hotfix = step.state.hotfix(failure.hotfix) if failure else None
    if hotfix and not is_replaced_by(hotfix, step.rollout.revision):
        return Fail(f"hotfix {hotfix.name} has failed here; {how_to_mend(step, hotfix.name)}")
    return Pass()


def proving(step: Step, changed: list[ClusterState]) -> list[ClusterState]:
    """Those whose health says something of the revision."""
    if not step.state.record.hotfixes:
        return changed
    return [member for member in changed if not (member.hotfix_failure or masked_by(step, member))]


def none_proves(step: Step, wave: Wave, changed: list[ClusterState], *, last: bool) -> Wait | None:
    """For a wave in which hotfixes leave no cluster to prove the revision."""
    if broken := [member for member in changed if member.hotfix_failure]:
        name = min(member.hotfix_failure.hotfix for member in broken if member.hotfix_failure)
        where = some([member.cluster for member in broken])
        return Wait(
            f"Wave {wave.name} waits, as hotfix {name} has failed on {where}; {how_to_mend(step, name)}"
        )
    step.rollout.soaking_since = ""
    if last:
        return None
    name, where = masked_by(step, changed[0]), some([member.cluster for member in changed])
    hotfix = step.state.hotfix(name)
    remedy = _take_off(step, name) if hotfix and hotfix.until else "remove it from the spec"
    return Wait(
        f"Wave {wave.name} proves nothing while hotfix {name} pins {where}; {remedy}, "
        f"or go on unproved with `argosy fleet skip {step.state.component} CLUSTER`"
    )


def how_to_mend(step: Step, name: str) -> str:
    """The fault may have lain elsewhere, and the patch may be one that must stay."""
    hotfix, retry = step.state.hotfix(name), f"`argosy fleet retry {step.state.component} --hotfix {name}`"
    may_retry = hotfix and hotfix.failures and not (hotfix.until or hotfix.taken_off)
    return _take_off(step, name) + (f", or run {retry}" if may_retry else "")


def _take_off(step: Step, name: str) -> str:
    return f"take it off with `argosy fleet rollback {step.state.component} --hotfix {name}`"
