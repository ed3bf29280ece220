"""What a message says: what has happened, where, why, and the command to run next."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from argosy.core.findings import Finding
from argosy.core.status import bounded
from argosy.core.text import counted, elided, some
from argosy.fleet.components.hotfixes.state import HotfixState
from argosy.fleet.components.notifications.mailbag import Message, Moment
from argosy.fleet.components.notifications.moments import open_wave
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.components.status import Report
from argosy.fleet.components.wave_checks.watch import halts_on_unknown

MAX_NAMED = 10
MAX_CAUSE = 1000


def message_about(step: Step, moment: Moment) -> Message:
    if moment.kind == "Removals":
        message = _about_removals(step)
    elif moment.subject == step.rollout.revision:
        message = _about_revision(step, moment)
    else:
        hotfix = next(each for each in step.state.record.hotfixes if each.edition == moment.subject)
        message = _about_hotfix(step, hotfix, moment)
    return _bounded(message)


def message_about_refusal(step: Step, refusal: Finding) -> Message:
    """The step cannot be stored, so its revision does not exist."""
    summary, command = f"A change of {_name(step)} has halted, as it is too large", _command(step, "status")
    return _bounded(Message("Halted", summary, command, cause=f"{refusal.problem}; {refusal.remedy}"))


def _about_revision(step: Step, moment: Moment) -> Message:
    state, rollout, revision = step.state, step.rollout, moment.subject
    failures = {name: why for name, why in rollout.failures.items() if name not in rollout.orders.skip}
    status = _command(step, "status")
    retry, back = (_command(step, verb, revision=revision) for verb in ("retry", "rollback"))
    back = back if state.record.previous else ""

    def told(event: str, what: str, command: str, alternative: str = "") -> Message:
        summary, version = f"Revision {revision} of {_name(step)} {what}", state.revision(revision).version
        return Message(event, summary, command, alternative, revision, version)

    match moment.kind:
        case "Started":
            return told("Started", "has started", status)
        case "AwaitingApproval":
            approve = _command(step, "approve", revision=revision, wave=moment.detail)
            return _at_approval(step, told("AwaitingApproval", "waits for approval", approve), moment.detail)
        case "Halted":
            if rollout.rolled_back:
                message = told("Halted", "has failed, and is being rolled back", status)
            else:
                message = told("Halted", "has halted", retry, back)
            if halts_on_unknown(step) and not rollout.rolled_back:
                failures = {rollout.checks.unknown_on: rollout.checks.unknown_cause}
            return _with_failures(message, failures, open_wave(step, rollout.passed))
        case "Failed":
            return _with_failures(told("Halted", "has failed on most clusters", retry, back), failures)
        case "RolledBack":
            why = ", as ordered" if rollout.ordered_back else ""
            what = f"was rolled back to {state.target}{why}"
            message = told("RolledBack", what, retry, _command(step, "history"))
            message = _with_failures(message, failures, open_wave(step, rollout.passed) if failures else "")
        case _:
            what = "has passed all waves, but failed on some clusters" if failures else "is complete"
            message = _with_failures(told("Complete", what, status), failures)
    # Either may have left clusters behind.
    return replace(message, fleet=Report(step).summary)


def _about_hotfix(step: Step, hotfix: HotfixState, moment: Moment) -> Message:
    target, status = {"hotfix": hotfix.name, "revision": hotfix.edition}, _command(step, "status")
    retry, off = (_command(step, verb, **target) for verb in ("retry", "rollback"))

    def told(what: str, command: str, alternative: str = "") -> Message:
        summary = f"Hotfix {hotfix.name} of {_name(step)} {what}"
        return Message(moment.kind, summary, command, alternative, hotfix.edition, hotfix=hotfix.name)

    match moment.kind:
        case "Started":
            return told("has started", status)
        case "AwaitingApproval":
            approve = _command(step, "approve", **target, wave=moment.detail)
            return _at_approval(step, told("waits for approval", approve), moment.detail)
        case "Halted":
            message = told("has halted", *([off] if hotfix.until else [retry, off]))
            wave = "" if hotfix.complete else open_wave(step, hotfix.passed)
            return _with_failures(message, hotfix.failures, wave)
        case "RolledBack":
            message = told("is being taken off, as ordered", status, _command(step, "history"))
        case _:
            failed = "has passed all waves, but failed on some clusters"
            message = told(failed if hotfix.failures else "is complete", status)
    return _with_failures(message, hotfix.failures)


def _about_removals(step: Step) -> Message:
    limit = step.spec.max_removals
    summary = f"The removal of {_name(step)} from clusters waits for approval"
    cause = f"more than {counted(limit, 'cluster')} would lose it at once"
    # More may be leaving yet, and the command approves all that are by then.
    commands = _command(step, "status"), f"{_command(step, 'approve')} --removals"
    return _on(Message("AwaitingApproval", summary, *commands, cause=cause), step.state.removals_over(limit))


def _at_approval(step: Step, message: Message, wave: str) -> Message:
    cause = "the wave is Manual"
    if approvers := step.waves[wave].approvers:
        cause = f"the wave needs {counted(approvers.count, 'user')} of {some(approvers.groups)}"
    clusters = (name for name, (_, its_wave) in step.selected.items() if its_wave == wave)
    return _on(replace(message, wave=wave, cause=cause), clusters)


def _with_failures(message: Message, failures: Mapping[str, str], wave: str = "") -> Message:
    cause = next((f"{name}: {why}" for name, why in sorted(failures.items()) if why), "")
    return _on(replace(message, wave=wave, cause=cause), failures)


def _on(message: Message, clusters: Iterable[str]) -> Message:
    names = sorted(clusters)
    return replace(message, clusters=tuple(elided(n, 253) for n in names[:MAX_NAMED]), count=len(names))


def _bounded(message: Message) -> Message:
    return replace(
        message,
        version=bounded(message.version, 200),
        cause=bounded(message.cause, MAX_CAUSE),
        fleet=bounded(message.fleet, 500),
    )


def _name(step: Step) -> str:
    return f"{step.inputs.namespace}/{step.inputs.name}"


def _command(step: Step, verb: str, **options: str) -> str:
    """Only names go into it, and none of them means anything to a shell."""
    flags = "".join(f" --{flag} {value}" for flag, value in options.items())
    return f"argosy fleet {verb} {step.inputs.name} -n {step.inputs.namespace}{flags}"
