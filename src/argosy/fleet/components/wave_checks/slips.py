"""Warnings about checks that are valid, but would judge something other than what was meant."""

import re
from collections.abc import Iterator

from argosy.core.fields import seconds_of
from argosy.core.findings import FieldPath, Finding, warning
from argosy.core.text import elided
from argosy.fleet.components.model import Wave
from argosy.fleet.components.wave_checks.model import Check
from argosy.fleet.components.wave_checks.templates import without_strings
from argosy.fleet.outbound.credentials import open_credentials

# As Grafana, Argo Rollouts, Flagger and ApplicationSets write theirs.
_FOREIGN = re.compile(r"\{\{[^{}]*\}\}|\$(?!\{cluster\.)(?i:\{cluster[^{}]*\}|cluster\w*)")
_RANGE = re.compile(r"\[\s*((?:[0-9]{1,9}[dhms])+)\s*[]:]")
_BY_VERSION = re.compile(r"(version|revision|image|tag)\s*=", re.IGNORECASE)
_ENDPOINT = re.compile(r"https?://[^?]*?[^/?](/api/v1(/query)?|/graph|/query)/?(\?|$)")
_HEADER = re.compile(r"""(?<![\w.])headers\[\??["']([-\w]+)["']""")


def slips_in(check: Check, wave: Wave, place: FieldPath) -> Iterator[Finding]:
    target = check.target
    yield from open_credentials(target, place)
    yield from _foreign_placeholder((*place, "url"), target.url)
    for index, header in enumerate(target.headers):
        yield from _foreign_placeholder((*place, "headers", index, "value"), header.value or "")
    if check.prometheus:
        yield from _foreign_placeholder((*place, "query"), check.prometheus.query)
        yield from _short_soak((*place, "query"), check.prometheus.query, wave.soak or "")
        if ending := _ENDPOINT.match(target.url):
            problem = f"ends in {ending[1]}, and /api/v1/query is added to it"
            yield warning((*place, "url"), problem, "remove that ending")
    for name in _HEADER.findall(check.http.expect or "") if check.http else ():
        if name != name.lower():
            problem = f"never finds the header {name}, as names are in lower case"
            yield warning((*place, "expect"), problem, f'write "{name.lower()}"')


def _foreign_placeholder(path: FieldPath, text: str) -> Iterator[Finding]:
    if found := _FOREIGN.search(text):
        problem = f"{elided(found[0], 60)} is no placeholder, and is sent as it stands"
        yield warning(path, problem, "write it like ${cluster.name} or ${cluster.labels.KEY}")


def _short_soak(path: FieldPath, query: str, soak: str) -> Iterator[Finding]:
    """A longer range beside the shortest is taken for a baseline."""
    code = without_strings(query)
    shortest = min(_RANGE.findall(code), key=seconds_of, default="")
    if seconds_of(shortest) > seconds_of(soak) and not _BY_VERSION.search(code):
        soaks = f"soaks for {soak}" if soak else "has no soak"
        problem = f"reads the last {shortest}, and the wave {soaks}, so the version before can make it pass"
        yield warning(
            path, problem, f"give the wave a soak of at least {shortest}, or select on a version label"
        )
