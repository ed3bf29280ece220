"""A status message as the page shows it: each cause apart from what to do about it."""

from argosy.api.status import ResourceStatus

Note = tuple[str, str]


def notes_of(status: ResourceStatus) -> list[Note]:
    """A finding reads "what is wrong; how to fix it". A report of progress has no second part."""
    findings = status.warning.splitlines()
    progress = []
    if status.state == "Stalled" or (status.state != "Ready" and _is_waiting(status)):
        findings = [*status.message.splitlines(), *findings]
    elif status.state != "Ready":
        progress = [(line, "") for line in status.message.splitlines()]
    return [*progress, *map(_split, findings)]


def _is_waiting(status: ResourceStatus) -> bool:
    return status.state in ("Paused", "Deleting") or status.reason.startswith(("Reference", "NotObserved"))


def _split(finding: str) -> Note:
    cause, separator, remedy = finding.rpartition("; ")
    return (cause, remedy) if separator else (finding, "")
