"""What a rollout remembers of its checks. These are stored formats."""

from typing import NamedTuple

import msgspec

from argosy.fleet.components.wave_checks.model import Verdict


class Streak(NamedTuple):
    """The failed runs of one check on one cluster since it last passed."""

    failures: int
    last: str


class CheckValue(msgspec.Struct, frozen=True):
    cluster: str
    result: Verdict
    value: str


class CheckResult(msgspec.Struct, frozen=True):
    """As `CheckStatus`."""

    wave: str
    name: str
    result: Verdict
    clusters: dict[str, int]
    values: list[CheckValue]


class ChecksState(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """A run that passes as the last did changes nothing here."""

    results: tuple[CheckResult, ...] = ()
    """As they were when the wave passed, a check failed a cluster, or the rollout halted."""
    final_since: str = ""
    """Since when the open wave waits for nothing but its checks."""
    noted_at: str = ""
    """When the clusters' streaks and `unknown_since` were last brought up to date."""
    unknown_on: str = ""
    """The cluster on which a check stayed unknown for so long that the rollout halted."""
    unknown_cause: str = ""

    def __deepcopy__(self, _: object) -> "ChecksState":
        """It is never changed, and msgspec leaves a default out only if it is the very same object."""
        return self


NO_CHECKS = ChecksState()
