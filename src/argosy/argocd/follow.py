"""`follow`, as users write it in a FleetComponent or an XArgoApp."""

from typing import Annotated

from pydantic import AfterValidator, Field

from argosy.core.fields import Duration, Line, seconds_of
from argosy.core.model import Model

MIN_INTERVAL = 5


def _not_too_often(interval: str) -> str:
    if seconds_of(interval) < MIN_INTERVAL:
        raise ValueError(f"is too short; write at least {MIN_INTERVAL}s")
    return interval


def _plain_path(path: str) -> str:
    if "*" in path or "${cluster." in path:
        raise ValueError("takes no wildcard or placeholder; name a folder, which stands for all below it")
    if ".." in path.split("/"):
        raise ValueError("leaves the repository; write it from the root, like charts/mesh")
    return path


def parts_of(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


class Follow(Model):
    """How the branches, tags and version ranges of the sources are watched."""

    interval: Annotated[Duration, AfterValidator(_not_too_often)] = "1m"
    """How often they are looked up. At least 5s."""
    paths: list[Annotated[Line, AfterValidator(_plain_path)]] = Field(default=[], max_length=50)
    """Folders and files, from the root of each git repository. A commit that changes none of them starts no
    rollout. Default: every commit counts."""
