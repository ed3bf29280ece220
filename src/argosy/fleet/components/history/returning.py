"""Whether a rollback may name a revision."""

from argosy.core.findings import Blocked
from argosy.core.objects import canonical_json
from argosy.fleet.components import store
from argosy.fleet.components.actions.rules import Refused
from argosy.fleet.components.checks import looks_moving
from argosy.fleet.components.follow.references import shared_references
from argosy.fleet.components.history.model import FleetRevisionSpec
from argosy.fleet.components.revisions import RenderError, revision_of
from argosy.fleet.components.rollout.state import State


def content_to_return_to(state: State, name: str, record: FleetRevisionSpec | None) -> str:
    """Raises `Refused`."""
    see = f"see `argosy fleet history {state.component}`"
    if name == state.rollout.revision:
        retry = f"`argosy fleet retry {state.component}` rolls it out again"
        raise Refused(f"{name} is the current revision; {retry if state.rollout.rolled_back else see}")
    if name == state.record.previous:
        return state.contents[name]
    if record is None:
        raise Refused(f"revision {name} is not kept; {see}")
    if not record.reached_fleet:
        raise Refused(f"revision {name} never reached the whole fleet; {see}")
    content = state.contents.get(name, record.content)
    try:
        revision = revision_of(state.component, content)
        revision.variant(())
        unpinned = shared_references(revision).values() if state.record.follow else ()
    except (ValueError, RecursionError, Blocked, RenderError):
        raise Refused(f"the content of revision {name} is lost or damaged; {see}") from None
    # Its tip would reach every cluster, past the waves.
    if moving := next((each for each in unpinned if looks_moving(each.asked, each.chart)), None):
        problem = f"revision {name} is from before `follow`, and has {moving.asked} rather than what it ran"
        raise Refused(f"{problem}; put that commit or version into targetRevision")
    # It goes into the set twice, each time as text within text.
    if (
        store.size_of(store.write(state, "")) + 2 * len(canonical_json(canonical_json(content)))
        > store.MAX_SIZE
    ):
        raise Refused(
            f"the ApplicationSet has no room for revision {name}; put its content into the component"
        )
    return content
