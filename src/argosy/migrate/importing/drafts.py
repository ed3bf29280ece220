"""Resources under construction. Each field remembers the key that it came from, so that a field which
`validate` would refuse can be left out and reported by that key."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from argosy.core.findings import Field, FieldPath, Finding, path_of
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj, Ref
from argosy.core.text import printable
from argosy.migrate.importing.secrets import holds_secret
from argosy.offline.evaluation import evaluate_objects

HOLDS_SECRET = "it seems to hold a secret; move the credentials into a Secret"


class Note(NamedTuple):
    key: str
    text: str
    lost: bool = True
    """False if the key is carried over, and there is only something to know or to do."""

    def __str__(self) -> str:
        return printable(f"{self.key}: {'not carried over: ' if self.lost else ''}{self.text}")


@dataclass(frozen=True, eq=False)
class Entry:
    path: FieldPath
    """A number in it stands for a list's item. Only the order of the numbers counts."""
    value: Any
    source: str
    otherwise: "Entry | None" = None
    """Another way to say the same, if this one is refused."""


@dataclass(eq=False)
class Draft:
    ref: Ref
    source: str
    whole: bool = False
    """It would mean something else without any one of its fields."""
    entries: dict[FieldPath, Entry] = field(default_factory=dict)
    overridden: list[Note] = field(default_factory=list)
    """For each value that another key's has replaced."""
    _last_items: dict[FieldPath, int] = field(default_factory=dict)

    @classmethod
    def of(cls, kind: str, name: str, source: str, spec: Obj | None = None) -> "Draft":
        """With a spec, it is carried over whole or not at all."""
        draft = cls(ApiKind(API_VERSION, kind).ref(name), source, whole=spec is not None)
        if spec is not None:
            draft.put("spec", spec, source)
        return draft

    def put(self, place: Field, value: Any, source: str, otherwise: Entry | None = None) -> None:
        self.add(Entry(path_of(place), value, source, otherwise))

    def add(self, entry: Entry) -> None:
        earlier = self.entries.pop(entry.path, None)
        if earlier and earlier.value != entry.value:
            self.overridden.append(Note(earlier.source, f"{entry.source} sets it too, and wins"))
        self.entries[entry.path] = entry
        for depth, step in enumerate(entry.path):
            if isinstance(step, int):
                self._last_items[entry.path[:depth]] = max(step, self._last_items.get(entry.path[:depth], 0))

    def append(self, place: Field, value: Any, source: str) -> None:
        path = path_of(place)
        self.put((*path, self._last_items.get(path, -1) + 1), value, source)

    def get(self, place: Field) -> Any:
        entry = self.entries.get(path_of(place))
        return entry and entry.value

    def build(self) -> Obj:
        obj = self.ref.api_kind.new(self.ref.name, self.ref.namespace, spec={})
        return obj | {key: _joined(obj.get(key), value) for key, value in _assembled(self.tree()).items()}

    def tree(self) -> dict[Any, Any]:
        tree: dict[Any, Any] = {}
        for entry in self.entries.values():
            branch = tree
            for step in entry.path[:-1]:
                branch = branch.setdefault(step, {})
            branch[entry.path[-1]] = entry
        return tree


class _Blame:
    """Which entries of a draft a finding is about."""

    def __init__(self, draft: Draft) -> None:
        self._at = dict(_placed(draft.tree(), ()))
        self._below: dict[FieldPath, list[Entry]] = defaultdict(list)
        for path, entry in self._at.items():
            for depth in range(2, len(path)):
                self._below[path[:depth]].append(entry)

    def of(self, finding: Finding) -> list[Entry]:
        """The entry that holds the finding's field, or else all below that field."""
        above = (finding.path[:depth] for depth in range(len(finding.path) + 1))
        return [self._at[path] for path in above if path in self._at] or self._below[finding.path]


def validated(drafts: Iterable[Draft], given: Iterable[Obj] = ()) -> tuple[list[Draft], list[Note]]:
    """The drafts without secrets and what `argosy validate` refuses beside the `given` objects, and why."""
    given, notes = list(given), list[Note]()
    drafts = [draft for draft in drafts if _is_left_without_secrets(draft, notes)]
    while True:
        problems = evaluate_objects([*(draft.build() for draft in drafts), *given]).problems
        found = [(drafts[each.line - 1], each.finding) for each in problems if 0 < each.line <= len(drafts)]
        blames = {draft: _Blame(draft) for draft in {draft for draft, _ in found}}
        refusals = [(draft, each, blames[draft].of(each)) for draft, each in found if each.fails_validation]
        if not refusals:
            advice = [(draft, each) for draft, each in found if each.reason != "TypedFieldExists"]
            return drafts, [*notes, *(_warning(draft, each, blames[draft]) for draft, each in advice)]
        refused = set[Draft]()
        for draft, finding, entries in refusals:
            if entries and not draft.whole:
                notes += _withdraw(draft, entries, finding)
            elif draft not in refused:
                refused.add(draft)
                notes.append(Note(draft.source, f"as {draft.ref.api_kind.kind}, {finding}"))
        drafts = [draft for draft in drafts if draft not in refused]


def _is_left_without_secrets(draft: Draft, notes: list[Note]) -> bool:
    """All that is printed passes here, whichever reader put it in."""
    telling = [entry for entry in draft.entries.values() if holds_secret(entry.value, str(entry.path[-1]))]
    notes += (Note(entry.source, HOLDS_SECRET) for entry in telling)
    for entry in telling:
        del draft.entries[entry.path]
    return not (telling and draft.whole)


def _withdraw(draft: Draft, entries: list[Entry], finding: Finding) -> Iterator[Note]:
    for entry in entries:
        if draft.entries.get(entry.path) is entry:
            del draft.entries[entry.path]
            if entry.otherwise:
                draft.add(entry.otherwise)
            else:
                yield Note(entry.source, f"in {draft.ref.api_kind.kind}, {finding}")


def _warning(draft: Draft, finding: Finding, blame: _Blame) -> Note:
    entries = blame.of(finding)
    source = entries[0].source if entries else draft.source
    return Note(source, f"in {draft.ref.api_kind.kind}, {finding}", lost=False)


def _steps(branch: dict[Any, Any]) -> Iterator[tuple[str | int, Any]]:
    if _is_list(branch):
        return enumerate(branch[number] for number in sorted(branch))
    return iter(branch.items())


def _is_list(branch: dict[Any, Any]) -> bool:
    return any(isinstance(step, int) for step in branch)


def _assembled(branch: Any) -> Any:
    if isinstance(branch, Entry):
        return branch.value
    parts = {step: _assembled(inner) for step, inner in _steps(branch)}
    return list(parts.values()) if _is_list(branch) else parts


def _placed(branch: Any, path: FieldPath) -> Iterator[tuple[FieldPath, Entry]]:
    if isinstance(branch, Entry):
        yield path, branch
    else:
        for step, inner in _steps(branch):
            yield from _placed(inner, (*path, step))


def _joined(base: Any, value: Any) -> Any:
    return base | value if isinstance(base, dict) else value
