"""The part of a component's status that tells of `follow`."""

from pydantic import Field

from argosy.core.model import Model


class FollowedSource(Model):
    """One branch, tag or range."""

    repo_url: str = Field(alias="repoURL")
    """Its repository."""
    chart: str | None = None
    """Its chart."""
    target_revision: str
    """As the spec has it, with placeholders filled in."""
    resolved: str | None = None
    """The commit, version or digest in the present revision."""
    tag: str | None = None
    """The tag that led to it."""
    waiting: str | None = None
    """The newest one, which the next revision will have."""
    waiting_tag: str | None = None
    """The tag that led to that."""
    equivalent: list[str] | None = None
    """The last few commits that changed nothing in `paths`."""
    passed_over: list[str] | None = None
    """The last few that will not reach the fleet: a newer one took their place, or they were rolled back."""


class FollowStatus(Model):
    """What `follow` has found."""

    sources: list[FollowedSource]
    """What it follows."""
    waits_for: str | None = None
    """Why a newer result has not started."""
    problem: str | None = None
    """Why the last look-up failed."""
    paths_problem: str | None = None
    """Why `paths` does not work as written."""
