"""Users' Lua, compiled and run with the libraries that Argo CD would give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import msgspec

from argosy.core.effects import Effect

# Argo CD allows one second a run, on an interpreter that is several times slower than ours.
PROCESSOR_SECONDS = 0.2

_COMMENT_OR_STRING = re.compile(
    r"""(?:--)?\[(=*)\[.*?(?:\]\1\]|\Z)|--[^\n]*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?""", re.DOTALL
)
_LIBRARY_USE = re.compile(r"(?<![\w.])(string|math|coroutine|os|io|debug)\.\w+|:(\w+)\s*[(\"]")
_STRING_METHODS = {"byte", "find", "format", "gmatch", "gsub", "len", "lower", "match", "rep", "sub", "upper"}


class LuaResult(NamedTuple):
    error: str | None = None
    returned: str | None = None
    """The Lua type of what the script returned."""
    status: str | None = None
    message: str | None = None
    message_is_not_text: bool = False


class LuaReport(NamedTuple):
    fatal: str | None
    """Why the script is of no use for any object."""
    results: tuple[LuaResult, ...] = ()


@dataclass(frozen=True)
class LuaRun(Effect[LuaReport]):
    """Compiles a script, and runs it afresh for each object, given as JSON."""

    script: str
    open_libs: bool = False
    objects: tuple[str, ...] = ()

    remote: ClassVar[bool] = False
    time_limit: ClassVar[float] = 8
    concurrency: ClassVar[int] = 1

    async def run(self) -> LuaReport:
        from argosy.argocd import lua_pool

        job = {
            "script": self.script,
            "openLibs": self.open_libs,
            "hasGoto": bool(re.search(r"\bgoto\b|::", _code_of(self.script))),
            "objects": [None, *map(msgspec.Raw, self.objects)],
            "seconds": PROCESSOR_SECONDS,
        }
        try:
            answer = await lua_pool.ask(msgspec.json.encode(job))
        except lua_pool.ScriptKilled as killed:
            return LuaReport(str(killed))
        compiled, *results = (_result(*each) for each in msgspec.json.decode(answer))
        if compiled.error:
            return LuaReport(f"does not compile: {compiled.error}")
        if any(result.error == "not enough memory" for result in results):
            return LuaReport("uses too much memory")
        return LuaReport(None, tuple(results))


def _result(error: str | None, *rest: str) -> LuaResult:
    return LuaResult(error and re.sub(r"^line:(\d+)", r"line \1", error), *rest)  # type: ignore[arg-type]


def without_comments(script: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda found: " " if found[0].startswith("--") else found[0], script)


def _code_of(script: str) -> str:
    return _COMMENT_OR_STRING.sub('""', script)


def open_library_uses(script: str) -> Iterator[str]:
    """Calls that fail without `useOpenLibs`, even on a path that no test takes."""
    code = _code_of(script)
    assigned = set(re.findall(r"\b(\w+)\s*=(?!=)", code)) | set(re.findall(r"\bfunction [\w.]+:(\w+)", code))
    for use in _LIBRARY_USE.finditer(code):
        if use[1] and use[1] not in assigned:
            yield use[0]
        elif use[2] in _STRING_METHODS - assigned:
            yield f":{use[2]}()"
