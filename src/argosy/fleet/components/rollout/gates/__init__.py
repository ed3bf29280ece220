"""The gates, by the point at which they are asked. The first that does not answer Pass decides."""

from argosy.fleet.components.rollout.gates import (
    application_name,
    approval,
    checks,
    dependencies,
    hotfix,
    min_clusters,
    requirements,
    set_policy,
    soak,
    tenant,
    windows,
)

AT_WAVE = (min_clusters.gate,)
"""Get the step and the first wave that has not passed, open or not, also if the revision leaves it alone."""
BEFORE_WAVE = (approval.gate,)
"""Get the step and a wave that the revision would change, once all earlier waves are healthy."""
AFTER_WAVE = (soak.gate, checks.gate)
"""Get the step, the open wave, and its clusters that have the change and are through with it."""
BEFORE_CLUSTER = (
    application_name.gate,
    tenant.gate,
    hotfix.gate,
    set_policy.gate,
    dependencies.gate,
    requirements.gate,
    windows.gate,
)
"""Get the step and a cluster that is about to change. Fail stalls it, and its wave goes on without it."""
BEFORE_HOTFIX = (set_policy.gate, dependencies.are_healthy)
"""The same for a cluster that a hotfix is about to change. Then come the windows that it heeds."""
BEFORE_UNDOING = (set_policy.gate, windows.of_project)
"""The same for a cluster that a hotfix is about to be taken off."""
