"""What a component says of its Applications' names, namespaces, labels and annotations, where placeholders
must come out as something that Kubernetes accepts."""

import re
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

from argosy.argocd.application_status import REFRESH
from argosy.core.fields import DNS_LABEL, DNS_NAME, LabelKey, text_type
from argosy.core.model import Model
from argosy.core.names import label_value
from argosy.core.objects import Obj
from argosy.fleet.components import placeholders

MAX_ENTRIES = 100

# No server's URL is legal in any of them.
_SLOT = r"\$\{cluster\.(name|(labels|annotations)\.[-A-Za-z0-9_./]+)\}"
_SLOTS = "${cluster.name}, ${cluster.labels.KEY} or ${cluster.annotations.KEY}"
_NAMESPACE = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_LABEL_VALUE = r"([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?"


def _or_with_slots(plain: str, between: str, limit: int, complaint: str) -> tuple[object, ...]:
    return text_type(f"{plain}|{between}*({_SLOT}{between}*)+", limit, f"{complaint}, and {_SLOTS}")


_namespace = _or_with_slots(
    _NAMESPACE, "[-a-z0-9]", 1024, "is not a legal name; use at most 63 lower-case letters, digits and '-'"
)
_name = _or_with_slots(
    DNS_NAME, "[-a-z0-9.]", 253, "is not a legal name; use lower-case letters, digits, '-' and '.'"
)
_label_value = _or_with_slots(
    _LABEL_VALUE,
    "[-A-Za-z0-9_.]",
    1024,
    "is not a legal label value; use at most 63 letters, digits, '-', '_' and '.'",
)
NamespaceText = Annotated[str, *_namespace]
NameText = Annotated[str, *_name]
LabelText = Annotated[str, *_label_value]


class ApplicationMetadata(Model):
    """What each Application bears beside Argosy's own marks. The values may hold placeholders."""

    labels: dict[LabelKey, LabelText] | None = Field(default=None, max_length=MAX_ENTRIES)
    """Its labels."""
    annotations: dict[LabelKey, str] | None = Field(default=None, max_length=MAX_ENTRIES)
    """Its annotations, such as subscriptions to Argo CD's notifications."""

    @model_validator(mode="after")
    def _leaves_others_keys_alone(self) -> Self:
        for key in (*(self.labels or ()), *(self.annotations or ())):
            if key.startswith("argosy.dev/") or key == REFRESH:
                raise ValueError(f"sets {key}, which steers the rollout; remove it")
        return self

    def to_argocd(self) -> Obj:
        return {part: entries for part, entries in self.dump().items() if entries}


def is_application_name(name: str) -> bool:
    return len(name) <= 253 and re.fullmatch(DNS_NAME, name) is not None


def misfit(namespace: str, labels: Mapping[str, str], facts: Mapping[str, str]) -> str:
    """What is illegal with this cluster's facts. The API server would refuse it, and Argo CD keep trying."""
    if "$" in namespace:
        filled = placeholders.filled(namespace, facts)
        if len(filled) > 63 or not re.fullmatch(DNS_LABEL, filled):
            return f'destination.namespace comes out as "{filled[:100]}", which is not a legal name'
    for key, text in labels.items():
        if (filled := placeholders.filled(text, facts)) and label_value(filled) != filled:
            return f'the label {key} comes out as "{filled[:100]}", which is not a legal label value'
    return ""
