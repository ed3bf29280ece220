"""Reads a stored status. It needs no model, so what only shows resources starts quickly."""

from argosy.core.objects import Obj, dig

MAX_MESSAGE = 2000
PAUSE_FAILED = "PauseFailed"


def condition_of(obj: Obj | None, condition_type: str) -> Obj | None:
    conditions = dig(obj, "status", "conditions", default=[])
    return next((condition for condition in conditions if condition.get("type") == condition_type), None)


def is_ready(obj: Obj | None) -> bool:
    """Ready, and at the present generation."""
    current = dig(obj, "status", "observedGeneration") == dig(obj, "metadata", "generation")
    return bool(current and dig(condition_of(obj, "Ready"), "status") == "True")


def overall_state(obj: Obj) -> str:
    """The one word for a stored status."""
    held = (state for state in ("Stalled", "Paused", "Reconciling") if condition_of(obj, state))
    return next(held, "Ready")


def pause_failure(obj: Obj | None) -> str:
    """Why the operator could not carry out a pause, or nothing."""
    paused = condition_of(obj, "Paused") or {}
    return str(paused.get("message") or PAUSE_FAILED) if paused.get("reason") == PAUSE_FAILED else ""


def bounded(message: str, limit: int = MAX_MESSAGE) -> str:
    return message if len(message) <= limit else message[: limit - 3] + "..."
