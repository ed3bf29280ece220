"""What `follow.paths` leaves out by mistake."""

import posixpath
from collections.abc import Iterator

from argosy.argocd.follow import parts_of
from argosy.core.findings import Finding, warning
from argosy.core.text import some
from argosy.fleet.components.follow.references import written_in
from argosy.fleet.components.model import FleetComponentSpec
from argosy.fleet.components.revisions import Revision, sources_in


def paths_findings(spec: FleetComponentSpec, revision: Revision) -> Iterator[Finding]:
    if not (spec.follow and spec.follow.paths):
        return
    listed = [parts_of(path) for path in spec.follow.paths]

    def is_covered(used: list[str]) -> bool:
        return any(path == used[: len(path)] or used == path[: len(used)] for path in listed)

    if missed := sorted({path for path in _paths_in_git(revision) if not is_covered(parts_of(path))}):
        problem = f"leaves out {some(missed)}, so a commit there starts no rollout"
        yield warning("spec.follow.paths", problem, "add it, or a folder above it", "PathsIneffective")


def _paths_in_git(revision: Revision) -> Iterator[str]:
    """The folders and value files that the component's own sources read from what moves."""
    variant = revision.variant(())
    sources = sources_in(variant.spec)
    moving = [s for s, its in zip(sources, written_in(variant), strict=True) if its.in_git and its.moves]
    lenders = {f"${source['ref']}" for source in moving if "ref" in source}
    for source in sources:
        own = source.get("path") if source in moving else None
        used = [own] if own else []
        for file in source.get("helm", {}).get("valueFiles", ()):
            first, _, rest = file.partition("/")
            if first in lenders:
                used.append(rest)
            elif own and "://" not in file and not file.startswith("$"):
                used.append(posixpath.normpath(posixpath.join(own, file)))
        # Only the folder above a placeholder is known.
        yield from (path.partition("$")[0].rpartition("/")[0] if "$" in path else path for path in used)
