"""A cluster changes only while it runs the components in `requires` at such versions.

It is asked after the gate of `dependsOn`, which has found them synced and healthy.
"""

from contextlib import suppress

from argosy.argocd.version_ranges import Range
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.findings import Blocked
from argosy.core.text import elided, some
from argosy.fleet.components import store
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.requirements import Version, version_named
from argosy.fleet.components.rollout.gates.dependencies import dependency, is_going_back
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Fail, Pass, Step, Wait


def gate(step: Step, member: ClusterState) -> Answer:
    if is_going_back(step, member):
        return Pass()
    server = step.selected[member.cluster].cluster.server
    for name, wanted in sorted((step.spec.requires or {}).items()):
        _, apps = step.inputs.once(dependency, name)
        if isinstance(version := _version(step, name, apps[server].releases), Fail):
            return version
        if not ((allowed := Range.parse(wanted)) and allowed.allows(version.value)):
            return Wait(f"{name} is at {elided(version.text, 50)} here, not {wanted}")
    return Pass()


def _version(step: Step, name: str, releases: tuple[str, ...]) -> Version | Fail:
    """Each reason is stored for each cluster, and so is short."""
    versions = [
        version_named(each, name, {}) or version_named(each, name, step.inputs.once(_tags, name))
        for each in releases
    ]
    if versions and (first := versions[0]) and all(each and each.value == first.value for each in versions):
        return first
    at = some([elided(each, 40) for each in dict.fromkeys(releases)], 2) or "nothing"
    if len(releases) > 1 and any(versions):
        return Fail(f"{name} has no one version to compare, as its sources are at {at}; use dependsOn")
    return Fail(
        f"{name} has no version to compare, as it is at {at}; give it a version's tag, or use dependsOn"
    )


def _tags(inputs: Inputs, name: str) -> dict[str, str]:
    """By commit or digest, if the component follows tags."""
    with suppress(Blocked):
        stored = inputs.world.get(APPLICATION_SET.ref(name, inputs.namespace))
        if following := store.state_in(stored, name).record.follow:
            return following.tags
    return {}
