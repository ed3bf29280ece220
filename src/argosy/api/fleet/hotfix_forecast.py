"""What each hotfix changes on a cluster, and what it leaves as it is."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal

import msgspec

from argosy.core.objects import canonical_json
from argosy.fleet.components import placeholders
from argosy.fleet.components.hotfixes.overlay import is_replaced_by
from argosy.fleet.components.hotfixes.patches import patched
from argosy.fleet.components.hotfixes.state import name_of, with_edition
from argosy.fleet.components.origins import Origin, origins_of
from argosy.fleet.components.revisions import Layers, RenderError, Revision
from argosy.fleet.components.rollout.state import ClusterState, State

Stack = tuple[Revision, Layers]


class Difference(msgspec.Struct, frozen=True):
    field: str
    before: Any
    after: Any


class HotfixForecast(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    name: str
    state: Literal["new", "present", "kept", "off", "unfit"]
    """Against a live hub, the cluster may have it, keep it although it has left the spec, or have had it
    taken off; and it may not fit the cluster's revision."""
    over: str = ""
    """The version that it is laid over: the files' or, against a live hub, the cluster's."""
    changes: list[Difference] = []
    leaves: dict[str, Any] = {}
    """By field: the version, what overrides set, and what only the files' revision will change."""
    cause: str = ""


def hotfixes_in_files(planned: State, member: ClusterState) -> list[HotfixForecast]:
    """Each over the revision and the hotfixes before it."""
    stacks = [
        planned.patched(member.revision, member.overrides, member.hotfixes[:count])
        for count in range(len(member.hotfixes) + 1)
    ]
    return [
        _forecast(name_of(edition), before, after, before, member.all_facts)
        for edition, before, after in zip(member.hotfixes, stacks, stacks[1:], strict=False)
    ]


def hotfixes_on_hub(planned: State, live: State, cluster: str) -> Iterator[HotfixForecast]:
    """Each over what the cluster has now."""
    wanted, member = planned.members[cluster], live.members[cluster]
    yield from (HotfixForecast(name_of(edition), "kept") for edition in kept(planned, live, member))
    ranks = {hotfix.name: rank for rank, hotfix in enumerate(planned.record.hotfixes)}
    goal = planned.revision(wanted.revision), wanted.overrides
    for edition in wanted.hotfixes:
        name = name_of(edition)
        if edition in member.hotfixes:
            yield HotfixForecast(name, "present")
        elif (known := live.hotfix(name)) and known.taken_off and known.edition == edition:
            yield HotfixForecast(name, "off")
        else:
            editions = with_edition(member.hotfixes, edition, ranks)
            patches = tuple((live.patches | planned.patches)[each] for each in editions)
            before = live.patched(member.revision, member.overrides, member.hotfixes)
            after = patched(live.revision(member.revision), member.overrides, patches)
            yield _forecast(name, before, after, goal, wanted.all_facts | member.all_facts)


def kept(planned: State, live: State, member: ClusterState) -> list[str]:
    """The editions that have left the spec, and that stay since the files make no new revision."""
    revision = live.rollout.revision
    if not member.hotfixes or live.contents[revision] != planned.contents[planned.rollout.revision]:
        return []
    gone = (
        hotfix for hotfix in live.record.hotfixes if not (planned.hotfix(hotfix.name) or hotfix.taken_off)
    )
    editions = (member.edition_of(hotfix.name) for hotfix in gone if not is_replaced_by(hotfix, revision))
    return list(filter(None, editions))


def _forecast(
    name: str, before: Stack, after: Stack, goal: Stack, facts: Mapping[str, str]
) -> HotfixForecast:
    try:
        after[0].variant(after[1])
    except RenderError as error:
        return HotfixForecast(name, "unfit", cause=str(error))
    changes, leaves = _compared(before, after, goal)
    return HotfixForecast(
        name,
        "new",
        over=_filled(before[0].variant(before[1]).version, facts),
        changes=[Difference(d.field, _filled(d.before, facts), _filled(d.after, facts)) for d in changes],
        leaves=_filled(leaves, facts),
    )


@lru_cache(maxsize=1024)
def _compared(before: Stack, after: Stack, goal: Stack) -> tuple[list[Difference], dict[str, Any]]:
    old, new, later = ({o.field: o for o in origins_of(*stack)} for stack in (before, after, goal))

    def value(origins: dict[str, Origin], field: str) -> Any:
        return origins[field].value if field in origins else None

    changed = [f for f in sorted(old | new) if (f in old, value(old, f)) != (f in new, value(new, f))]
    notable = (
        field
        for field in sorted(new | later)
        if field.endswith(".targetRevision")
        or (field in new and new[field].layer is not None)
        or value(new, field) != value(later, field)
    )
    return (
        [Difference(field, value(old, field), value(new, field)) for field in changed],
        {field: value(new, field) for field in notable if field not in changed},
    )


def _filled(value: Any, facts: Mapping[str, str]) -> Any:
    """A placeholder that a later hotfix covers has no value."""
    known = facts.keys() >= set(placeholders.facts_in(canonical_json(value)))
    return placeholders.filled(value, facts) if known else value
