"""When a cluster has failed and when too many have, for revisions and hotfixes alike."""

from collections import Counter

from argosy.core.status import bounded
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.components.rollout.timeouts import has_run_out
from argosy.fleet.components.selection import failure_limit

GRACE = 5
"""Seconds for which a problem must last. Health lags a little behind a sync."""

CAUSES_KEPT = 10
MAX_CAUSE = 1000
OF_THE_CHANGE = ("Degraded", "SyncFailed")


def note_failure(failures: dict[str, str], cluster: str, cause: str) -> None:
    failures[cluster] = bounded(cause, MAX_CAUSE) if len(failures) < CAUSES_KEPT else ""


def overdue(step: Step, member: ClusterState, start: str) -> str | None:
    if has_run_out(step, member, start):
        timeout = step.wave_of(member).timeout or step.rules.timeout
        return f"not done within {timeout}: {step.health(member).cause}"
    return None


def too_many(step: Step, failed: list[str]) -> bool:
    """A wave with a limit of its own answers for its clusters. The others share the rollout's."""
    if not failed or step.spec.rollout is None:
        return False
    members = step.state.members
    sizes = Counter(member.wave for member in members.values() if not member.leaving_since)
    limits = {name: failure_limit(wave, sizes[name]) for name, wave in step.waves.items()}
    counts = Counter(members[name].wave if name in members else "" for name in failed)
    shared = sum(count for wave, count in counts.items() if limits.get(wave) is None)
    own = (counts[wave] > limit for wave, limit in limits.items() if limit is not None)
    return shared > step.rules.max_failures or any(own)
