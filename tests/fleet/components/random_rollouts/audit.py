"""At the end of a game: what history and the receiver were told, against what happened."""

import json
import re
from collections import Counter

from argosy.api.fleet.history import History
from argosy.core.apikinds import FLEET_REVISION
from tests.fleet.components.random_rollouts.world import Content

MESSAGE_FOR_EVENT = {
    "RolloutStarted": "Started",
    "RolloutHalted": "Halted",
    "HotfixStarted": "Started",
    "HotfixHalted": "Halted",
    "HotfixComplete": "Complete",
    "HotfixRollingBack": "RolledBack",
}
MESSAGE_FOR_OUTCOME = {"Complete": "Complete", "Failed": "Halted", "Halted": "Halted"}


def history_of(world):
    return History(
        world.component(), [r for r in world.all(FLEET_REVISION) if r["spec"]["component"] == "mesh"]
    )


def audit_stays(history, ran):
    """`ran` has, by cluster, each content of its Application with the time at which it came."""
    entries = (entry for record in history.records for entry in record.entries)
    written = (re.fullmatch(r"Hotfix (\S+) is in the spec: (.*)", entry.message) for entry in entries)
    values = {found[1]: json.loads(found[2]).get("values", {}) for found in written if found}
    for cluster, truth in ran.items():
        told, stays = [], history.stays_on(cluster)
        for stay in stays:
            content = Content.of(
                stay.version, {k: v for each in stay.hotfixes for k, v in values[each].items()}
            )
            assert not stay.found, f"history differs: it did not see {stay} come to {cluster}"
            # A revision that changes nothing on a cluster does not show in its Application.
            if not told or told[-1][0] != content:
                told.append((content, stay.since))
        told += [] if stays and stays[-1].current else [(None, "")]
        assert told == truth, f"history differs on {cluster}"


def audit_actions(history, verdicts):
    """`verdicts` is by the UID of each RolloutAction that was made."""
    told = Counter(entry.request for record in history.records for entry in record.entries if entry.request)
    accepted = Counter(uid for uid, outcome in verdicts.items() if outcome == "Accepted")
    assert all(verdicts.values()), "an action was never answered"
    assert told == accepted, "history lacks or repeats an action"


def audit_messages(history, messages):
    distinct = [each for each, last in zip(messages, [None, *messages], strict=False) if each != last]
    assert len({each["id"] for each in distinct}) == len(distinct), "a message came again after a later one"
    assert distinct == sorted(distinct, key=lambda each: each["time"]), "messages are out of order"
    heard = {(each["hotfix"] or each["revision"], each["event"]) for each in distinct}
    # The first revision is from before `notify`.
    for record in history.records[1:]:
        for entry in record.entries:
            event = MESSAGE_FOR_OUTCOME.get(entry.outcome) or MESSAGE_FOR_EVENT.get(entry.event)
            hotfix = (
                re.search(r"[Hh]otfix (\w+)", entry.message) if entry.event.startswith("Hotfix") else None
            )
            subject = hotfix[1] if hotfix else record.revision
            assert not event or (subject, event) in heard, f"a message was lost: {event} of {subject}"
        assert record.reached_fleet or (record.revision, "Complete") not in heard, "a message is untrue"
