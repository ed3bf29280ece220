"""A wave that too few clusters take part in proves too little, so the rollout waits at it."""

from argosy.core.text import counted, some
from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.step import Answer, Pass, Step, Wait


def gate(step: Step, wave: Wave) -> Answer:
    if not wave.min_clusters:
        return Pass()
    own = [m for m in step.state.members.values() if m.wave == wave.name and not m.leaving_since]
    out = sorted(m.cluster for m in own if step.passes_over(m) or m.stalled or m.cluster in step.actions.skip)
    if (present := len(own) - len(out)) >= wave.min_clusters:
        return Pass()
    need = f"Wave {wave.name} needs {counted(wave.min_clusters, 'cluster')} (minClusters), and has {present}"
    if out:
        return Wait(f"{need} without {some(out)}: a held, skipped, deferred or stalled one does not count")
    return Wait(f"{need}: look at its selector and the clusters' labels")
