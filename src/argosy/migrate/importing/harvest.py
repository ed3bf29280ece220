"""What all sources say of one Argo CD, in the terms of Argo CD itself."""

import builtins
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from argosy.core.objects import Obj, canonical_json
from argosy.migrate.importing.drafts import Draft, Note
from argosy.migrate.importing.fields import Fields

IMPORTED = "argocd"
"""The name of the ArgoCDInstance and of the ArgoCDConfig."""
SECRET_NAME = "argocd-imported"
"""The Secret for values that stood in the open, which the resources refer to instead."""


class Setting(NamedTuple):
    text: str
    source: str


class Registration(NamedTuple):
    """A repository, a credential template or a cluster, with the keys of Argo CD's Secret for it."""

    type: str
    name: str
    data: dict[str, str]
    source: str
    refs: dict[str, Obj] = {}
    """For the keys whose values lie in a Secret that exists."""
    metadata: Obj = {}


@dataclass
class Harvest:
    namespace: str = ""
    settings: dict[str, dict[str, Setting]] = field(default_factory=lambda: defaultdict(dict))
    """By ConfigMap and key."""
    registrations: list[Registration] = field(default_factory=list)
    config: Draft = field(default_factory=lambda: Draft.of("ArgoCDConfig", IMPORTED, "settings"))
    instance: Draft | None = None
    others: list[Draft] = field(default_factory=list)
    _names: builtins.set[tuple[str, str]] = field(default_factory=set)
    secrets: dict[str, Setting] = field(default_factory=dict, repr=False)
    """What belongs into the Secret SECRET_NAME, by key."""
    concealed: builtins.set[str] = field(default_factory=set, repr=False)
    """Every secret value that stood in the open."""
    notes: list[Note] = field(default_factory=list)
    _inputs: list[Fields] = field(default_factory=list, repr=False)

    def read(self, document: Obj, prefix: str, defaults: Obj | None = None) -> Fields:
        """The way to read any input. What is not taken from it is among `all_notes()`."""
        self._inputs.append(Fields(document, prefix, defaults))
        return self._inputs[-1]

    def all_notes(self) -> list[Note]:
        overridden = (note for draft in self.drafts() for note in draft.overridden)
        return [*self.notes, *overridden, *(note for document in self._inputs for note in document.unread())]

    def set(self, config_map: str, key: str, value: Any, source: str) -> None:
        text = value if isinstance(value, str) else canonical_json(value)
        earlier = self.settings[config_map].get(key)
        if earlier and earlier.text != text:
            self.lose(earlier.source, f"{source} sets it too, and wins")
        self.settings[config_map][key] = Setting(text, source)

    def assume(self, config_map: str, key: str, text: str, source: str) -> bool:
        """For what the other tool writes when it is told nothing. False if another value holds."""
        return self.settings[config_map].setdefault(key, Setting(text, source)).text == text

    def lose(self, key: str, why: str) -> None:
        self.notes.append(Note(key, why))

    def remark(self, key: str, text: str) -> None:
        self.notes.append(Note(key, text, lost=False))

    def drafts(self) -> list[Draft]:
        return [draft for draft in (self.instance, self.config, *self.others) if draft]

    def workloads(self, source: str) -> Draft:
        self.instance = self.instance or Draft.of("ArgoCDInstance", IMPORTED, source)
        return self.instance

    def is_first_named(self, kind: str, name: str) -> bool:
        """True once for each name."""
        known = len(self._names)
        self._names.add((kind, name))
        return len(self._names) > known

    def hide(self, name: str, text: str, source: str) -> Obj:
        """A reference that takes the place of a secret value."""
        key = stem = re.sub(r"[^-._a-zA-Z0-9]+", "-", name)[:200]
        while key in self.secrets and self.secrets[key].text != text:
            key = f"{stem}-{len(self.secrets)}" if key == stem else f"{key}0"
        self.secrets[key] = Setting(text, source)
        self.concealed.add(text)
        return {"name": SECRET_NAME, "key": key}


def slug(text: str, limit: int = 63) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:limit].strip("-") or "unnamed"
