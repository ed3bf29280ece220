"""FleetRevision, the record of one revision. It is a stored format, and ignores unknown fields."""

from typing import Literal

from pydantic import ConfigDict, Field

from argosy.core.model import Model, Resource

Outcome = Literal["Progressing", "Halted", "RolledBack", "Complete", "Failed", "Superseded"]

ACTION, OUTCOME, DEPLOYED, REMOVED = "Action", "Outcome", "Deployed", "Removed"
CHECK, HOTFIX, APPROVERS = "Check", "Hotfix", "Approvers"

MAX_MESSAGE = 1000


class Entry(Model):
    """One thing that happened."""

    model_config = ConfigDict(extra="ignore")

    time: str
    """When."""
    event: str
    """Action, Outcome, Deployed, Removed, Check, Hotfix, Approvers, or the reason of an Event."""
    message: str = ""
    """The same for people."""
    found: bool = False
    """It had happened by this time, and was not seen when it did."""
    clusters: list[str] = []
    """The clusters that it concerns."""
    revision: str = ""
    """The revision that they were given, or to which a rollback was to return."""
    version: str = ""
    """The targetRevision that they were given, after overrides and hotfixes."""
    hotfixes: list[str] = []
    """The hotfixes that lie over it, or the one that an action is for."""
    outcome: Outcome | None = None
    """What the rollout had come to."""
    action: str = ""
    """What someone asked for, such as Approve."""
    wave: str = ""
    """The wave that it concerns."""
    user: str = ""
    """Who asked. An action by an annotation has none."""
    groups: list[str] = []
    """The groups of theirs that count among a wave's approvers."""
    reason: str = ""
    """Why they asked."""
    request: str = ""
    """The UID of the RolloutAction by which they asked."""
    manager: str = ""
    """The field manager that made an edit, if it is known."""
    check: str = ""
    """The check's name."""
    result: str = ""
    """Pass, Fail, Unknown or Pending."""

    @property
    def is_deed(self) -> bool:
        """Someone did it."""
        return self.event in (ACTION, HOTFIX, APPROVERS)

    @property
    def is_routine(self) -> bool:
        """Where room is short, these go first."""
        return not (self.is_deed or self.outcome or self.event == CHECK)


class FleetRevisionSpec(Model):
    """One revision, and all that happened until the next began."""

    model_config = ConfigDict(extra="ignore")

    component: str
    """The FleetComponent."""
    revision: str = Field(pattern=r"^[0-9]{1,18}-[0-9a-f]+$")
    """A serial number and a hash of the content."""
    version: str = ""
    """Its targetRevision."""
    content: str = ""
    """As JSON, the fields of the component that make a revision."""
    started_at: str
    """When its rollout began or, with found, a time by which it had."""
    found: bool = False
    """Its beginning was not recorded."""
    ended_at: str = ""
    """When it came to its outcome."""
    outcome: Outcome = "Progressing"
    """What its rollout has come to."""
    reached_fleet: bool = False
    """It has passed all waves, so that a rollback may name it."""
    entries: list[Entry] = []
    """The oldest first."""
    omitted: int = 0
    """How many entries there was no room for."""
    delivered: list[str] = []
    """The ids of the last steps that it holds, so that none is added twice."""


class FleetRevision(Resource):
    """The history of one revision of a FleetComponent. Argosy writes it; `argosy fleet history` shows it."""

    spec: FleetRevisionSpec
    """One revision, and all that happened until the next began."""
