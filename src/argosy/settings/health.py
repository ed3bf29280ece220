"""What a CustomHealthCheck writes, and the trial of its script."""

import re
from collections.abc import Generator, Iterator
from typing import get_args

from argosy.argocd.customizations import Kinds
from argosy.argocd.lua import (
    PROCESSOR_SECONDS,
    LuaReport,
    LuaResult,
    LuaRun,
    open_library_uses,
    without_comments,
)
from argosy.argocd.versions import Version
from argosy.core.effects import Outcome
from argosy.core.findings import Field, FieldPath, Finding, did_you_mean, error, waiting, warning
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, canonical_json
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Contribution, Contributor, customization_claim
from argosy.settings.compatibility import INCOMPATIBLE
from argosy.settings.model.health import CustomHealthCheck, CustomHealthCheckSpec, HealthStatus, HealthTest

LUA_PENDING = "LuaPending"
"""Only a shared reading meets this: a plan waits for the run."""

_STATUSES = get_args(HealthStatus)
_STATUS_LITERAL = re.compile(r"""[.{,]\s*status\s*=\s*["'](\w+)["']""")
_LUA = ("spec", "lua")


def _contribute(check: CustomHealthCheck, argocd: ArgoCd) -> Contribution:
    kinds, source = Kinds(check.spec.group, check.spec.kind), ("spec", "kind")
    claims = [customization_claim(kinds, "health", check.spec.lua, source)]
    if check.spec.use_open_libs:
        claims.append(customization_claim(kinds, "useOpenLibs", True, source))
    return Contribution(claims, list(_pattern_advice(kinds, argocd.version)))


def _pattern_advice(kinds: Kinds, version: Version | None) -> Iterator[Finding]:
    if kinds.spills:
        problem = "matches kinds of every group, not only of the core group"
        yield warning("spec.kind", problem, "start it with a letter, or set group")
    elif kinds.group == "*":
        problem = "does not match the core group, and hides the checks that Argo CD has for all it does match"
        yield warning("spec.group", problem, "narrow it, such as to *.example.com")
    if kinds.is_pattern and version and version < Version(2, 13):
        problem = f"on Argo CD {version}, another wildcard customization can hide this check at random"
        yield warning("spec.kind", problem, "upgrade Argo CD to 2.13, or name an exact kind", INCOMPATIBLE)


def _check(check: CustomHealthCheck, argocd: ArgoCd) -> Iterator[Finding]:
    return script_findings(check.spec, argocd.world, _LUA)


def script_findings(spec: CustomHealthCheckSpec, world: World, field: FieldPath) -> Iterator[Finding]:
    if re.fullmatch(r"v[0-9]+((alpha|beta)[0-9]+)?|core", spec.group):
        yield error("spec.group", "is not an API group", "leave it out for the core group")
    yield from kind_findings(Kinds(spec.group, spec.kind), "spec.kind")
    if not spec.use_open_libs and (uses := sorted(set(open_library_uses(spec.lua)))):
        problem = f"uses {', '.join(uses)}, which Argo CD does not give a script by default"
        yield error(field, problem, "set useOpenLibs: true")
    yield from _misspelt_statuses(spec.lua, field)
    # Every object is seen before it has a status, so the script is tried on such a one in any case.
    objects = (_completed(spec, obj) for obj in ({"spec": {}}, *(test.object for test in spec.tests)))
    report = yield from trial(LuaRun(spec.lua, spec.use_open_libs, tuple(objects)), world, field)
    if report:
        new, *results = report.results
        yield from _on_new_object(new, field)
        for index, (test, result) in enumerate(zip(spec.tests, results, strict=True)):
            if fault := _test_fault(test, result):
                yield error(
                    ("spec", "tests", index), f'"{test.name}" fails: {fault}', "fix the script or the test"
                )


def kind_findings(kinds: Kinds, field: Field) -> Iterator[Finding]:
    """A CRD's kind may start with a small letter, as `postgresql` does. A slip is far more common."""
    is_built_in = "." not in kinds.group and "*" not in kinds.group
    if kinds == ("", "all"):
        yield error(field, "would stand for every kind in Argo CD", 'write "*" as group and kind for that')
    elif kinds.kind[:1].islower() and (is_built_in or (kinds.kind.islower() and kinds.kind.endswith("s"))):
        problem = "matches only objects whose kind is spelt just so, and not a resource's name or plural"
        yield warning(field, problem, "write it as in their manifests, like Deployment")


def trial(run: LuaRun, world: World, field: FieldPath) -> Generator[Finding, None, LuaReport | None]:
    """Yields why the script is unusable, or else returns how it fared."""
    outcome = world.outcome(run)
    if outcome == Outcome():
        yield waiting(field, "is being tried", "", LUA_PENDING)
    elif outcome.value is None:
        yield waiting(field, f"could not be tried: {outcome.error}", "it is tried again soon", "LuaNotRun")
    elif outcome.value.fatal:
        limits = f"its runs get {PROCESSOR_SECONDS} s and 32 MiB, so look for an endless loop"
        syntax = outcome.value.fatal.startswith("does not compile")
        yield error(field, outcome.value.fatal, "write it in Lua 5.1" if syntax else limits, "InvalidLua")
    else:
        return outcome.value
    return None


def _completed(spec: CustomHealthCheckSpec, obj: Obj) -> str:
    group, kind = spec.group.replace("*", "example"), spec.kind.replace("*", "Example")
    bare = {"apiVersion": f"{group}/v1".lstrip("/"), "kind": kind, "metadata": {"name": "example"}}
    return canonical_json(deep_merge(bare, obj))


def _misspelt_statuses(script: str, field: FieldPath) -> Iterator[Finding]:
    for word in sorted(set(_STATUS_LITERAL.findall(without_comments(script))) - set(_STATUSES)):
        problem = f'sets the status "{word}", which Argo CD reads as Unknown'
        choice = f"use one of {', '.join(_STATUSES)}"
        if word.lower() == "unhealthy":
            yield error(field, problem, 'did you mean "Degraded"?')
        elif (remedy := did_you_mean(word, _STATUSES, choice)) != choice:
            yield error(field, problem, remedy)
        else:
            yield warning(field, problem, remedy)


def _on_new_object(result: LuaResult, field: FieldPath) -> Iterator[Finding]:
    if result.returned not in (None, "nil", "table"):
        yield error(field, f"returns a {result.returned}", 'return a table such as {status = "Healthy"}')
    elif fault := _result_fault(result):
        problem = f"for an object that has no status yet, {fault}"
        yield warning(field, problem, "return Progressing while obj.status is nil")


def _result_fault(result: LuaResult) -> str | None:
    if result.error:
        return f"the script stops at {result.error}"
    if result.returned not in ("nil", "table"):
        return f"the script returns a {result.returned}, not a table"
    if result.message_is_not_text:
        return "the message is not text, so Argo CD drops the result and counts the object as healthy"
    if not result.status:
        return "the script returns no status, which Argo CD counts as healthy"
    if result.status not in _STATUSES:
        return f'the script returns "{result.status}", which is not a status'
    return None


def _test_fault(test: HealthTest, result: LuaResult) -> str | None:
    if fault := _result_fault(result):
        return fault
    if result.status != test.expect.status:
        return f"the status is {result.status}, not {test.expect.status}"
    if test.expect.message not in (None, result.message or ""):
        return f'the message is "{result.message or ""}", not "{test.expect.message}"'
    return None


CONTRIBUTOR = Contributor(CustomHealthCheck, _contribute, _check)
