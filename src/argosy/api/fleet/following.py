"""What a component follows, for the matrix and for forecasts."""

import msgspec

from argosy.core.objects import Obj, canonical_json, dig
from argosy.fleet.components.follow.references import reference_of
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.revisions import sources_in
from argosy.fleet.components.rollout.state import State


class Followed(msgspec.Struct, frozen=True, rename="camel"):
    """As in the component's status."""

    repo_url: str = msgspec.field(name="repoURL")
    target_revision: str
    chart: str = ""
    resolved: str = ""
    tag: str = ""
    waiting: str = ""
    waiting_tag: str = ""
    equivalent: list[str] = []
    passed_over: list[str] = []


class Following(msgspec.Struct, frozen=True, rename="camel"):
    sources: list[Followed]
    waits_for: str = ""
    problem: str = ""
    paths_problem: str = ""
    stopped: bool = False
    """A person has rolled it back, so nothing starts by itself."""
    previous: list[str] = []
    """By source, the commit or version of the last revision before this one that reached the whole fleet."""
    tags: dict[str, str] = {}
    """By commit or digest."""
    previous_revision: str = ""


def following_of(obj: Obj, state: State) -> Following | None:
    record, told = state.record, dig(obj, "status", "follow")
    if not (told and record.follow):
        return None
    sources = sources_in(state.revision(record.previous).variant(()).spec) if record.previous else []
    previous = [source.get("targetRevision", "") for source in sources]
    known = {"stopped": state.rollout.ordered_back, "previous": previous, "tags": record.follow.tags}
    return msgspec.convert(told | known | {"previousRevision": record.previous}, Following)


def as_resolved(application_spec: bytes, component: FleetComponent, live: State) -> bytes:
    """With the hub's commits for the branches that it follows already, which are no difference."""
    if not (component.spec.follow and live.record.follow):
        return application_spec
    spec = msgspec.json.decode(application_spec)
    for source in sources_in(spec):
        if result := live.record.follow.results.get(reference_of(source).key):
            source["targetRevision"] = result.resolved
    return canonical_json(spec).encode()
