"""Resources under construction. Each field remembers the key that it came from, so that a field which
`validate` would refuse can be left out and reported by that key."""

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
    entries: list[Entry] = field(default_factory=list)

    @classmethod
    def of(cls, kind: str, name: str, source: str, spec: Obj | None = None) -> "Draft":
        """With a spec, it is carried over whole or not at all."""
        draft = cls(ApiKind(API_VERSION, kind).ref(name), source, whole=spec is not None)
        if spec is not None:
            draft.put("spec", spec, source)
        return draft

    def put(self, place: Field, value: Any, source: str, otherwise: Entry | None = None) -> None:
        path = path_of(place)
        self.entries = [entry for entry in self.entries if entry.path != path]
        self.entries.append(Entry(path, value, source, otherwise))

    def append(self, place: Field, value: Any, source: str) -> None:
        path = path_of(place)
        taken = (entry.path[len(path)] for entry in self.entries if entry.path[: len(path)] == path)
        self.put((*path, max(map(int, taken), default=-1) + 1), value, source)

    def get(self, place: Field) -> Any:
        return next((entry.value for entry in self.entries if entry.path == path_of(place)), None)

    def build(self) -> Obj:
        obj = self.ref.api_kind.new(self.ref.name, self.ref.namespace, spec={})
        return obj | {key: _joined(obj.get(key), value) for key, value in _assembled(self._tree()).items()}

    def blamed(self, finding: Finding) -> list[Entry]:
        """The entry that holds the finding's field, or else all below that field."""
        placed, at = dict(_placed(self._tree(), ())), finding.path
        holding = [entry for path, entry in placed.items() if at[: len(path)] == path]
        return holding or [entry for path, entry in placed.items() if len(at) > 1 and path[: len(at)] == at]

    def _tree(self) -> dict[Any, Any]:
        tree: dict[Any, Any] = {}
        for entry in self.entries:
            branch = tree
            for step in entry.path[:-1]:
                branch = branch.setdefault(step, {})
            branch[entry.path[-1]] = entry
        return tree


def validated(drafts: Iterable[Draft], given: Iterable[Obj] = ()) -> tuple[list[Draft], list[Note]]:
    """The drafts without secrets and what `argosy validate` refuses beside the `given` objects, and why."""
    given, notes = list(given), list[Note]()
    drafts = [draft for draft in drafts if _is_left_without_secrets(draft, notes)]
    while True:
        problems = evaluate_objects([*(draft.build() for draft in drafts), *given]).problems
        found = [(drafts[each.line - 1], each.finding) for each in problems if 0 < each.line <= len(drafts)]
        refusals = [(draft, each, draft.blamed(each)) for draft, each in found if each.fails_validation]
        if not refusals:
            advice = (_warning(*each) for each in found if each[1].reason != "TypedFieldExists")
            return drafts, [*notes, *advice]
        for draft, finding, entries in refusals:
            if entries and not draft.whole:
                notes += _withdraw(draft, entries, finding)
            elif draft in drafts:
                drafts.remove(draft)
                notes.append(Note(draft.source, f"as {draft.ref.api_kind.kind}, {finding}"))


def _is_left_without_secrets(draft: Draft, notes: list[Note]) -> bool:
    """All that is printed passes here, whichever reader put it in."""
    telling = [entry for entry in draft.entries if holds_secret(entry.value, str(entry.path[-1]))]
    notes += (Note(entry.source, HOLDS_SECRET) for entry in telling)
    draft.entries = [entry for entry in draft.entries if entry not in telling]
    return not (telling and draft.whole)


def _withdraw(draft: Draft, entries: list[Entry], finding: Finding) -> Iterator[Note]:
    for entry in entries:
        if entry in draft.entries:
            draft.entries.remove(entry)
            if entry.otherwise:
                draft.entries.append(entry.otherwise)
            else:
                yield Note(entry.source, f"in {draft.ref.api_kind.kind}, {finding}")


def _warning(draft: Draft, finding: Finding) -> Note:
    entries = draft.blamed(finding)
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
