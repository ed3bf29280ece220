"""A message as JSON, with a `text` in the markup of Slack."""

import html
import re

from argosy.core.objects import Ref, canonical_json
from argosy.core.text import counted, printable
from argosy.fleet.components.notifications.mailbag import Message

# Chats make mentions, links and emoji of bare text too: of @all, https://host, host.example and :x:.
_LIVE = re.compile(r"(?<=[@:#])(?=\S)|(?<=\.)(?=[^\W\d])")
_ZERO_WIDTH_SPACE = "\u200b"


def payload_of(message: Message, component: Ref, dropped: int) -> bytes:
    """Every field is always there. `dropped` is how many earlier messages this receiver will not get."""
    fields = {
        "id": message.id,
        "time": message.time,
        "event": message.event,
        "component": component.name,
        "namespace": component.namespace,
        "summary": message.summary,
        "revision": message.revision,
        "version": message.version,
        "hotfix": message.hotfix,
        "wave": message.wave,
        "clusters": message.clusters,
        "clusterCount": message.count,
        "cause": message.cause,
        "fleet": message.fleet,
        "command": message.command,
        "alternative": message.alternative,
        "dropped": dropped,
        "text": _text_of(message, dropped),
    }
    return canonical_json(fields).encode()


def _text_of(message: Message, dropped: int) -> str:
    more = message.count - len(message.clusters)
    lines = {
        "Version": _quoted(message.version),
        "Wave": _quoted(message.wave),
        "Clusters": _quoted(", ".join(message.clusters)) + (f" and {more} more" if more else ""),
        "Cause": _quoted(message.cause),
        "Fleet": _quoted(message.fleet),
        "Time": message.time,
        "Next": " or ".join(map(_command, filter(None, (message.command, message.alternative)))),
        "Dropped": f"{counted(dropped, 'earlier message')}, which could not be delivered" if dropped else "",
    }
    details = (f"{label}: {text}" for label, text in lines.items() if text)
    return "\n".join([f"*{_inert(message.summary)}*", *details])


def _inert(text: str) -> str:
    return html.escape(_LIVE.sub(_ZERO_WIDTH_SPACE, printable(text)), quote=False)


def _quoted(text: str) -> str:
    """As code, in which nothing is markup. Nothing can escape a backtick there."""
    return text and "`" + _inert(text).replace("`", "'") + "`"


def _command(command: str) -> str:
    """It is to be pasted. A name can look like a host's, and a shell drops the backslash that ends that."""
    return "`" + re.sub(r"\.([a-z])", r".\\\1", command) + "`"
