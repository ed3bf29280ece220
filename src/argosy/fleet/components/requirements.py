"""`requires`: a range as users write it, and the version that an Application's sources stand for."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from argosy.argocd.version_ranges import Range, SemVer, version_of
from argosy.core.objects import Obj

# With a dot, since a commit can be all digits, and `v2` is a branch as often as not.
_VERSION = re.compile(r"v?\d+\.\d.*")
_AFTER_A_PREFIX = re.compile(r"(?:.*?[-/@])??(v?\d+\.\d.*)")


def _is_a_range(text: str) -> str:
    if not Range.parse(text):
        raise ValueError('is not a range of versions; write it like ">=1.16", "1.16.x" or ">=1.16, <2"')
    return text


VersionRange = Annotated[str, Field(max_length=100), AfterValidator(_is_a_range)]


class Version(NamedTuple):
    text: str
    value: SemVer


def releases_in(sources: Sequence[Obj], resolved: Sequence[str], component: str) -> tuple[str, ...]:
    """What says which software an Application runs: its charts' versions, or else its other revisions."""
    pairs = zip(sources, resolved, strict=False)
    if charts := [(source["chart"], version) for source, version in pairs if source.get("chart")]:
        own = [version for chart, version in charts if chart.rpartition("/")[2] == component]
        return tuple(own or (version for _, version in charts))
    deployed = (source for source in sources if source.get("path") or not source.get("ref"))
    return tuple(source.get("targetRevision") or "HEAD" for source in deployed)


def version_named(release: str, component: str, tags: Mapping[str, str]) -> Version | None:
    """`tags` has those that led `follow` to a commit or a digest.

    Only a name that is sure to be a tag may have any prefix: `prepare-2.0.0` could be a branch.
    """
    if tag := tags.get(release) or (release.startswith("refs/tags/") and release):
        text = match[1] if (match := _AFTER_A_PREFIX.fullmatch(tag)) else ""
    else:
        text = re.sub(rf"^{re.escape(component)}[-/]", "", release)
    # A tag in a registry cannot hold a plus sign, so Helm writes an underscore.
    value = version_of(text.replace("_", "+")) if _VERSION.fullmatch(text) else None
    return value and Version(text, value)
