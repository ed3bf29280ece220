"""What a resource wants written into the objects that all settings share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from argosy.argocd.customizations import ASPECTS, ENTRY_FIELDS, WILDCARD_KEY, Kinds, split_key
from argosy.argocd.settings_keys import CM
from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.findings import FieldPath, Finding
from argosy.core.model import Resource
from argosy.settings.argocd import ArgoCd
from argosy.settings.notifications.keys import namesakes_of
from argosy.settings.yaml_text import write_yaml

R = TypeVar("R", bound=Resource)


class Slot(NamedTuple):
    """A key of a ConfigMap or Secret, or an entry of a key to which several add. Of a wildcard, one field."""

    store: str
    key: str
    entry: str = ""
    field: str = ""

    @property
    def whole(self) -> "Slot":
        return Slot(self.store, self.key)

    @property
    def health_pattern(self) -> Kinds | None:
        """The kinds that it covers, if it is a health check with a wildcard."""
        if self.field == ENTRY_FIELDS["health"] and "*" in self.entry:
            return Kinds.of_entry(self.entry)
        return Kinds("*", "*") if split_key(self.key) == ("health", Kinds("*", "*")) else None

    @property
    def customization(self) -> tuple[str, Kinds] | None:
        """The aspect and the kinds, if it tells Argo CD about any."""
        if self.store != CM:
            return None
        return (
            (ASPECTS.get(self.field, ""), Kinds.of_entry(self.entry)) if self.entry else split_key(self.key)
        )

    @property
    def namesakes(self) -> list["Slot"]:
        """The other slots that would define the same service for notifications."""
        return (
            [Slot(self.store, key) for key in namesakes_of(self.key)]
            if self.store == NOTIFICATIONS_CM
            else []
        )

    def __str__(self) -> str:
        return f"{self.store}/{self.key}" + (f"[{self.entry}]" if self.entry else "")


# Where both are set, Argo CD goes by the first.
_WINS_OVER = {
    Slot(CM, "accounts.admin.enabled"): Slot(CM, "admin.enabled"),
    Slot(CM, "oidc.config"): Slot(CM, "dex.config"),
}


class Enforced:
    """The Platform's slots, and the others by which Argo CD could be told the same thing."""

    def __init__(self, slots: Iterable[Slot] = ()) -> None:
        self.slots = set(slots)
        self._customizations = {each: slot for slot in sorted(self.slots) if (each := slot.customization)}
        self._patterns = {slot: kinds for slot in sorted(self.slots) if (kinds := slot.health_pattern)}

    def over(self, slot: Slot) -> Slot | None:
        """The enforced slot that this one is, or would undo."""
        for rule in (slot, _WINS_OVER.get(slot), *slot.namesakes):
            if rule in self.slots:
                return rule
        if not self._customizations or (told := slot.customization) is None:
            return None
        # A check for an exact kind wins over one with a wildcard.
        covering = (
            rule for rule, each in self._patterns.items() if told[0] == "health" and each.overlaps(told[1])
        )
        return self._customizations.get(told) or next(covering, None)


@dataclass(frozen=True)
class Claim:
    slot: Slot
    value: Any = field(repr=False)
    """Text, which in a Secret is base64. In an entry, whatever the YAML has there."""
    source: FieldPath
    """The field that asks for it."""
    spare: Slot | None = None
    """A slot that does as well, if someone else holds the first."""


@dataclass
class Contribution:
    claims: list[Claim]
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Contributor(Generic[R]):
    """A kind whose resources write into the shared objects."""

    model: type[R]
    contribute: Callable[[R, ArgoCd], Contribution]
    """Cheap, and safe to call for a resource that fails `check`."""
    check: Callable[[R, ArgoCd], Iterable[Finding]]


def customization_claim(kinds: Kinds, aspect: str, value: Any, source: FieldPath) -> Claim:
    """`value` is a script, a flag, or what is to become YAML."""
    text = value if isinstance(value, str) else "true" if value is True else write_yaml(value)
    if key := kinds.own_key(aspect):
        return Claim(Slot(CM, key), text, source)
    slot = Slot(CM, WILDCARD_KEY, kinds.entry, ENTRY_FIELDS[aspect])
    return Claim(slot, text if isinstance(value, dict) else value, source)
