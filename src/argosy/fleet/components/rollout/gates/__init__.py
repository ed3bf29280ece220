"""The gates, by the point at which they are asked. The first that does not answer Pass decides."""

from argosy.fleet.components.rollout.gates import (
    application_name,
    approval,
    dependencies,
    min_clusters,
    set_policy,
    soak,
)

AT_WAVE = (min_clusters.gate,)
"""Get the step and the first wave that has not passed, open or not, also if the revision leaves it alone."""
BEFORE_WAVE = (approval.gate,)
"""Get the step and a wave that the revision would change, once all earlier waves are healthy."""
AFTER_WAVE = (soak.gate,)
"""Get the step, the open wave, and its clusters that have the change and are through with it."""
BEFORE_CLUSTER = (application_name.gate, set_policy.gate, dependencies.gate)
"""Get the step and a cluster that is about to change. Fail stalls it, and its wave goes on without it."""
