"""Whether a response meets `expect`.

CEL's runtime cannot be interrupted, and one `matches` can take seconds. So all but a plain comparison is
evaluated by this module as a program, which ends at its limits.
"""

import re
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from argosy.core.cel import TEXT_OR_COMMENT, Budget, CelError, OverBudgetError, Program, paths_in

_SECONDS = 2
_MEMORY = 256 << 20
_PLAIN_COST = 8 << 20
"""The expression's length times the response's."""
_LINEAR = frozenset({"", "in", "has", "size", "int", "double", "startsWith", "endsWith", "contains"})


class Question(NamedTuple):
    expect: str
    status: int
    headers: dict[str, str]
    body: bytes

    @property
    def is_cheap(self) -> bool:
        size = len(self.body) + sum(len(name) + len(value) for name, value in self.headers.items())
        return _is_plain(self.expect) and len(self.expect) * size <= _PLAIN_COST

    def answer(self) -> str:
        """In a word or two, since no part of the response may be shown."""
        variables = self._variables()
        try:
            met = expectation(self.expect).evaluate(variables, Budget(variables))
        except OverBudgetError:
            return "too costly"
        except (CelError, RecursionError):  # Its text can quote the response.
            return "no value"
        return ("true" if met else "false") if isinstance(met, bool) else "no condition"

    def _variables(self) -> dict[str, Any]:
        """Only those that are named, since each makes the loops of an expression dearer."""
        names = names_in(self.expect)
        variables: dict[str, Any] = {"status": self.status}
        if "headers" in names:
            variables["headers"] = self.headers
        if "body" in names:
            variables["body"] = self.body.decode(errors="replace")
        if "json" in names:
            with suppress(ValueError, RecursionError):
                variables["json"] = msgspec.json.decode(self.body)
        return variables


@lru_cache(maxsize=256)
def expectation(source: str) -> Program:
    return Program(source, ("status", "headers", "body", "json"))


@lru_cache(maxsize=256)
def names_in(source: str) -> frozenset[str]:
    return frozenset(path[0] for path in paths_in(source))


@lru_cache(maxsize=256)
def _is_plain(source: str) -> bool:
    """It neither loops nor builds a value, so each of its terms reads the response at most once."""
    if "//" in re.sub(TEXT_OR_COMMENT, lambda text: text[0][:2], source, flags=re.DOTALL):
        return False  # A comment could stand between a function's name and its bracket.
    code = re.sub(TEXT_OR_COMMENT, "''", source, flags=re.DOTALL)
    return not re.search(r"[+{`]", code) and _LINEAR.issuperset(re.findall(r"(?<!\w)(\w*+)\s*+\(", code))


def main() -> None:
    import resource

    for limit, value in ((resource.RLIMIT_DATA, _MEMORY), (resource.RLIMIT_CPU, _SECONDS)):
        with suppress(ValueError):  # It is lower already, or this system has no such limit.
            resource.setrlimit(limit, (value, value))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    question = msgspec.json.decode(sys.stdin.buffer.read(), type=Question)
    sys.stdout.write(question.answer())


if __name__ == "__main__":
    main()
