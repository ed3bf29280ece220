"""What is wrong in a wave's checks: in themselves, and beside the Platform and the Secrets."""

import re
from collections.abc import Callable, Iterator

from argosy.core.cel import TEXT_OR_COMMENT, CelError
from argosy.core.findings import Blocked, FieldPath, Finding, error, warning
from argosy.core.world import World
from argosy.fleet.components import placeholders
from argosy.fleet.components.model import FleetComponentSpec, Rollout, Wave
from argosy.fleet.components.wave_checks.expectations import expectation
from argosy.fleet.components.wave_checks.model import MAX_CHECKS, Check
from argosy.fleet.components.wave_checks.slips import slips_in
from argosy.fleet.components.wave_checks.templates import (
    TemplateError,
    query_template,
    text_template,
    url_template,
)
from argosy.fleet.outbound.request import address_of, request_to

_STATUS_AS_TEXT = re.compile(r"(?<![\w.])status\s*([=!]=|in\s*\[)\s*''|''\s*[=!]=\s*status\b")


def check_findings(rules: Rollout, path: FieldPath) -> Iterator[Finding]:
    checks = list(_checks_in(rules, path))
    if len(checks) > MAX_CHECKS:
        yield error(
            (*path, "waves"), f"have {len(checks)} checks, and the limit is {MAX_CHECKS}", "join some"
        )
        return
    for place, wave, check in checks:
        yield from slips_in(check, wave, place)
        yield from _tried((*place, "url"), _try_url, check.target.url)
        for index, header in enumerate(check.target.headers):
            yield from _tried((*place, "headers", index, "value"), text_template, header.value or "")
        if check.prometheus:
            yield from _tried((*place, "query"), query_template, check.prometheus.query)
        if check.http and check.http.expect:
            yield from _tried((*place, "expect"), _try_expectation, check.http.expect)


def access_findings(spec: FleetComponentSpec, world: World, namespace: str) -> Iterator[Finding]:
    """Told before a rollout waits for it. A host with a placeholder is judged only when it is filled in."""
    for place, _, check in _checks_in(spec.rollout, ("spec", "rollout")) if spec.rollout else ():
        url = _filled_with("1", check.target.url)
        if address_of(url) != address_of(_filled_with("2", check.target.url)):
            continue
        try:
            request_to(url, check.target, world, namespace, place)
        except Blocked as unfit:
            first = unfit.findings[0]
            problem = f"{first.problem}, so check {check.name} cannot pass"
            yield warning(
                "spec.rolloutPolicy" if spec.rollout_policy else first.path,
                problem,
                first.remedy,
                "CheckCannotRun",
            )


def _filled_with(value: str, url: str) -> str:
    return url_template(url).fill(lambda _: value)


def _checks_in(rules: Rollout, path: FieldPath) -> Iterator[tuple[FieldPath, Wave, Check]]:
    for number, wave in enumerate(rules.waves):
        for index, check in enumerate(wave.checks or ()):
            kind = "http" if check.http else "prometheus"
            yield (*path, "waves", number, "checks", index, kind), wave, check


def _tried(path: FieldPath, attempt: Callable[[str], object], text: str) -> Iterator[Finding]:
    try:
        attempt(text)
    except TemplateError as wrong:
        problem, _, remedy = str(wrong).rpartition("; ")
        yield error(path, problem, remedy)


def _try_url(url: str) -> None:
    if not address_of(_filled_with("1", url)):
        raise TemplateError("has no valid host and port; write it like https://host:port/path, with no login")


def _try_expectation(source: str) -> None:
    example = "write it like status == 200 && json.ok"
    if placeholders.facts_in(source):
        raise TemplateError("takes no placeholder; put it into the URL or a header")
    try:
        kind = expectation(source).type
    except CelError as wrong:
        raise TemplateError(f"is not valid CEL: {wrong}; {example}") from None
    if kind not in ("BOOL", "DYN"):
        raise TemplateError(f"is not a condition, and so never true; {example}")
    if _STATUS_AS_TEXT.search(re.sub(TEXT_OR_COMMENT, "''", source, flags=re.DOTALL)):
        raise TemplateError(f"compares status, a number, with text, which it never equals; {example}")
