"""What a wave's checks say of some clusters now. Nothing here waits for an answer, or changes the state."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple, get_args
from urllib.parse import quote

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.fields import seconds_of
from argosy.core.findings import Blocked
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.wave_checks.measurements import Fetching, Measurement, Measuring, Querying
from argosy.fleet.components.wave_checks.model import Check, HttpCheck, Verdict
from argosy.fleet.components.wave_checks.templates import (
    TemplateError,
    fact_of,
    query_template,
    text_template,
    url_template,
)
from argosy.fleet.outbound.request import request_to

WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)
_PENDING = Measurement("Pending", "no answer yet")


class Reading(NamedTuple):
    check: Check
    cluster: str
    found: Measurement
    asked: str
    """The query or the URL, filled in."""

    @property
    def account(self) -> str:
        return f"{self.found.value}; {self.asked}" if self.asked else self.found.value

    @property
    def failure(self) -> str:
        return f"check {self.check.name} failed: {self.account}"


def read(
    inputs: Inputs, checks: Iterable[Check], clusters: Sequence[tuple[RegisteredCluster, str]], occasion: str
) -> list[Reading]:
    """Each cluster comes with the time of its change. The first call for an occasion starts the runs."""
    readings = []
    for check in checks if clusters else ():
        if is_for_wave(check):
            once = _read(inputs, check, clusters[0][0], occasion)
            readings += [once._replace(cluster=cluster.name) for cluster, _ in clusters]
        else:
            readings += [_read(inputs, check, cluster, f"{occasion} {since}") for cluster, since in clusters]
    return readings


def is_for_wave(check: Check) -> bool:
    templates = [
        url_template(check.target.url),
        *(text_template(h.value or "") for h in check.target.headers),
    ]
    templates += [query_template(check.prometheus.query)] if check.prometheus else []
    return all(template.is_fixed for template in templates)


def worst(readings: Iterable[Reading]) -> Reading | None:
    """None if all pass."""
    others = (reading for reading in readings if reading.found.result != "Pass")
    return min(others, key=lambda reading: WORST_FIRST.index(reading.found.result), default=None)


def _read(inputs: Inputs, check: Check, cluster: RegisteredCluster, occasion: str) -> Reading:
    try:
        effect, asked = _measuring(inputs, check, cluster, occasion)
    except (TemplateError, Blocked) as unfit:
        # It must not block the plan, which may have a rollback to carry out.
        return Reading(check, cluster.name, Measurement("Unknown", str(unfit)), "")
    outcome = inputs.world.outcome(effect, wait=False)
    found = Measurement("Unknown", outcome.error) if outcome.error else outcome.value or _PENDING
    return Reading(check, cluster.name, found, asked)


def _measuring(
    inputs: Inputs, check: Check, cluster: RegisteredCluster, occasion: str
) -> tuple[Measuring, str]:
    target, interval, look_up = check.target, seconds_of(check.interval), partial(fact_of, cluster)
    url = url_template(target.url).fill(look_up)
    to = partial(
        request_to,
        access=target,
        world=inputs.world,
        namespace=inputs.namespace,
        fill=lambda value: text_template(value).fill(look_up),
    )
    if isinstance(target, HttpCheck):
        return Fetching(to(url), interval, occasion, target.expect), f"GET {url}"
    query = query_template(target.query).fill(look_up)
    base, _, parameters = url.partition("?")
    parameters = f"{parameters}&query={quote(query, safe='')}".lstrip("&")
    url = f"{base.rstrip('/')}/api/v1/query?{parameters}"
    return Querying(to(url), interval, occasion, target.min, target.max, target.on_no_data), f"query: {query}"
