"""The Platform's globs. `*` stands for any text; nothing else is special."""

import fnmatch
import re
from collections.abc import Iterable
from functools import lru_cache


def matches(text: str, globs: Iterable[str]) -> bool:
    return _any_of(tuple(globs)).fullmatch(text) is not None


def matches_host(host: str, port: int | None, globs: Iterable[str]) -> bool:
    """`host` has no port and no brackets. A glob may have both."""
    name = f"[{host.lower()}]" if ":" in host else host.lower().removesuffix(".")
    allowed = [glob.lower() for glob in globs]
    return matches(name, allowed) or (port is not None and matches(f"{name}:{port}", allowed))


@lru_cache(maxsize=4096)
def _any_of(globs: tuple[str, ...]) -> re.Pattern[str]:
    # Teams write some of these; fnmatch's pattern does not backtrack, however many stars there are.
    patterns = (fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", glob)) for glob in globs)
    return re.compile("|".join(patterns) or "(?!)")
