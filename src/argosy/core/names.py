"""Names for children: legal, predictable, and never the same for different parts."""

import re

from argosy.core.objects import digest

_SUFFIX_LENGTH = 8


def unique_name(*parts: str, limit: int = 63) -> str:
    """A DNS label that reads like its parts. The hash tells `a-b`, `c` from `a`, `b-c`."""
    readable = re.sub(r"[^a-z0-9]+", "-", "-".join(parts).lower())
    stem = readable[: limit - _SUFFIX_LENGTH - 1].strip("-") or "x"
    return f"{stem}-{digest(parts, _SUFFIX_LENGTH)}"


def label_value(text: str) -> str:
    """`text` itself where it is a legal label value, else a legal one that stands for it."""
    if re.fullmatch(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?", text):
        return text
    return unique_name(text)
