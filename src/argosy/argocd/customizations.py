"""Where Argo CD looks for what it is told about a kind, and which kinds a pattern covers."""

from fnmatch import fnmatchcase
from typing import NamedTuple, Self

WILDCARD_KEY = "resource.customizations"
"""A ConfigMap's key cannot hold `*`, so patterns go into this one key, as a YAML map."""

ENTRY_FIELDS = {
    "health": "health.lua",
    "useOpenLibs": "health.lua.useOpenLibs",
    "actions": "actions",
    "ignoreDifferences": "ignoreDifferences",
    "ignoreResourceUpdates": "ignoreResourceUpdates",
    "knownTypeFields": "knownTypeFields",
}
"""Each aspect of a kind, by its name in a key of its own, and its name in an entry of that map."""
ASPECTS = {field: aspect for aspect, field in ENTRY_FIELDS.items()}

_MAX_NAME = 253


class Kinds(NamedTuple):
    """A group and a kind, either of which may hold `*`."""

    group: str
    kind: str

    @classmethod
    def of_entry(cls, entry: str) -> Self:
        group, _, kind = entry.rpartition("/")
        return cls(group, kind)

    @property
    def entry(self) -> str:
        return f"{self.group}/{self.kind}" if self.group else self.kind

    @property
    def is_pattern(self) -> bool:
        return "*" in self.entry

    def own_key(self, aspect: str) -> str | None:
        """None for a pattern that only the map can hold."""
        if self == ("*", "*"):
            return f"{WILDCARD_KEY}.{aspect}.all"
        return None if self.is_pattern else f"{WILDCARD_KEY}.{aspect}.{self.entry.replace('/', '_')}"

    def overlaps(self, other: "Kinds") -> bool:
        """Whether both are health checks for some one kind."""
        if not _globs_overlap(self.kind, other.kind):
            return False
        if self.spills or other.spills:
            return True
        return bool(self.group) == bool(other.group) and _globs_overlap(self.group, other.group)

    @property
    def spills(self) -> bool:
        """Meant for the core group, its leading `*` also swallows any other group and the slash."""
        return not self.group and self.kind.startswith("*")


def split_key(key: str) -> tuple[str, Kinds] | None:
    """The aspect and the kinds of a key such as `resource.customizations.health.apps_Deployment`."""
    aspect, _, name = key.removeprefix(f"{WILDCARD_KEY}.").partition(".")
    if not key.startswith(f"{WILDCARD_KEY}.") or aspect not in ENTRY_FIELDS or not name:
        return None
    return aspect, Kinds("*", "*") if name == "all" else Kinds.of_entry(name.replace("_", "/"))


def _globs_overlap(one: str, other: str) -> bool:
    if "*" not in one + other:
        return one == other
    if "*" not in one or "*" not in other:
        # Others' entries may be any text, and fnmatch is quadratic in the number of `[`.
        return len(one + other) <= 2 * _MAX_NAME and (fnmatchcase(one, other) or fnmatchcase(other, one))
    # Between its first and last star, each has room for all that the other asks for.
    start, longer_start = sorted((glob.partition("*")[0] for glob in (one, other)), key=len)
    end, longer_end = sorted((glob.rpartition("*")[2] for glob in (one, other)), key=len)
    return longer_start.startswith(start) and longer_end.endswith(end)
