"""Argo CD's versions, and which of them Argosy knows."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Self

from argosy.core.fields import text_type

_NUMBER = r"(0|[1-9][0-9]{0,3})"
_PATTERN = rf"v?{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-[0-9A-Za-z.]+)?"
_COMPLAINT = "is not a version; write all three numbers, like v3.4.3"

VersionText = Annotated[str, *text_type(_PATTERN, 40, _COMPLAINT)]


@dataclass(frozen=True, order=True)
class Version:
    """Compare with the first release of a minor like this: `version >= Version(3, 0)`."""

    major: int
    minor: int
    patch: int = 0
    suffix: str = field(default="", compare=False)
    """Such as "-rc1". A candidate has the features of its release, so it compares equal to it."""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(_PATTERN, text)
        if match is None:
            raise ValueError(_COMPLAINT)
        return cls(int(match[1]), int(match[2]), int(match[3]), match[4] or "")

    @classmethod
    def of_image(cls, image: str) -> Self | None:
        """The version in an image's tag, if it has one."""
        match = re.search(rf":({_PATTERN})(@|$)", image)
        return cls.parse(match[1]) if match else None

    @property
    def series(self) -> "Version":
        """The first release of its minor."""
        return Version(self.major, self.minor)

    @property
    def release(self) -> tuple[int, int, int]:
        return (self.major, self.minor, self.patch)

    @property
    def short(self) -> str:
        return f"{self.major}.{self.minor}"

    def __str__(self) -> str:
        return f"v{self.short}.{self.patch}{self.suffix}"


MINORS = (*(Version(2, minor) for minor in (12, 13, 14)), *(Version(3, minor) for minor in range(6)))
OLDEST, NEWEST = MINORS[0], MINORS[-1]
DEFAULT_VERSION = Version(3, 4, 7)


def nearest_known(version: Version) -> Version:
    """The minor whose facts apply. One that is newer than Argosy is treated as the newest known."""
    return max((minor for minor in MINORS if minor <= version), default=OLDEST)


def image_name(image: str) -> str:
    """Without its registry, path, tag and digest: `argocd` for upstream's image and its mirrors."""
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0]
