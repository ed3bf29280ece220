"""Prometheus alert rules for rollouts, over the operator's own metrics."""

from argosy.core.objects import Obj

_BY = "component_namespace, component"
_NAME = "{{ $labels.component_namespace }}/{{ $labels.component }}"
_STATUS = "argosy fleet status {{ $labels.component }} -n {{ $labels.component_namespace }}"


def _phase(pattern: str) -> str:
    return f'max by ({_BY}) (argosy_fleet_rollout_phase{{phase=~"{pattern}"}}) == 1'


def _clusters(pattern: str) -> str:
    """Two replicas can both report for a moment, so states are added only after that is evened out."""
    return f'sum by ({_BY}) (max by ({_BY}, state) (argosy_fleet_clusters{{state=~"{pattern}"}}))'


def _rule(name: str, expression: str, lasting: str, severity: str, summary: str) -> Obj:
    return {
        "alert": name,
        "expr": expression,
        "for": lasting,
        "labels": {"severity": severity},
        "annotations": {"summary": summary, "description": f"For the cause, run: {_STATUS}"},
    }


_STILL = f"time() - max by ({_BY}) (argosy_fleet_rollout_progress_timestamp_seconds) > 3600"
_CLOSED = f"max by ({_BY}) (argosy_fleet_rollout_awaits_window) == 1"
_BROKEN = _clusters("Failed|Unhealthy|Stalled")

RULES = [
    _rule(
        "ArgosyRolloutStopped",
        _phase("Halted|RollingBack|RolledBack"),
        "1m",
        "warning",
        f"The rollout of {_NAME} has halted or was rolled back.",
    ),
    _rule(
        "ArgosyRolloutStalled",
        f"({_STILL}) and ({_phase('Progressing')}) and ({_clusters('.+')} > 0) unless ({_CLOSED})",
        "5m",
        "warning",
        f"The rollout of {_NAME} has not moved for an hour.",
    ),
    _rule(
        "ArgosyHotfixIncomplete",
        f"max by ({_BY}, hotfix) (argosy_fleet_hotfix_lacking_clusters) > 0",
        "1h",
        "warning",
        f"{{{{ $value }}}} clusters of {_NAME} are still without hotfix {{{{ $labels.hotfix }}}}.",
    ),
    _rule(
        "ArgosyCheckUnknown",
        f'max by ({_BY}, wave, check) (argosy_fleet_check_clusters{{result="Unknown"}}) > 0',
        "5m",
        "warning",
        f"Check {{{{ $labels.check }}}} of {_NAME} has had no result for five minutes.",
    ),
    _rule(
        "ArgosyRolloutAwaitsApproval",
        _phase("AwaitingApproval"),
        "1d",
        "info",
        f"A wave of {_NAME} has waited for approval for a day.",
    ),
    _rule(
        "ArgosyFollowFailing",
        f"max by ({_BY}) (argosy_fleet_follow_failing) == 1",
        "30m",
        "warning",
        f"New commits or versions of {_NAME} cannot be looked up.",
    ),
    _rule(
        "ArgosyRemovalsAwaitApproval",
        f"max by ({_BY}) (argosy_fleet_pending_removals) > 0",
        "5m",
        "warning",
        f"{{{{ $value }}}} clusters would lose {_NAME} at once.",
    ),
    _rule(
        "ArgosyNotificationsUndelivered",
        f"max by ({_BY}) (argosy_fleet_pending_notifications) > 0",
        "15m",
        "warning",
        f"A receiver does not take the messages about {_NAME}.",
    ),
    _rule(
        "ArgosyComponentUnhealthy",
        f"{_BROKEN} > 0",
        "15m",
        "warning",
        f"{_NAME} is not healthy on {{{{ $value }}}} of its clusters.",
    ),
    _rule(
        "ArgosyComponentWidelyUnhealthy",
        f"({_BROKEN} > 1) / {_clusters('.+')} > 0.25",
        "5m",
        "critical",
        f"{_NAME} is not healthy on more than a quarter of its clusters.",
    ),
]
