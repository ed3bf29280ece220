"""Field types that several kinds share."""

import ipaddress
import re
from functools import cache, lru_cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from argosy.core.model import Model
from argosy.core.quantities import amount_of as amount_of
from argosy.core.selectors import Operator, Requirement, Selector


def text_type(pattern: str, max_length: int, complaint: str) -> tuple[AfterValidator, WithJsonSchema]:
    """`Annotated[str, *text_type(...)]`: the CRD gets the pattern (RE2), and people get the complaint."""
    compiled = cache(lambda: re.compile(pattern, re.ASCII))  # Most types are never used in one command.

    def check(text: str) -> str:
        if len(text) > max_length:
            raise ValueError(f"is longer than {max_length} characters; shorten it")
        if not compiled().fullmatch(text):
            raise ValueError(complaint)
        return text

    schema = {"type": "string", "pattern": f"^({pattern})$", "maxLength": max_length}
    return AfterValidator(check), WithJsonSchema(schema)


MAX_LINE = 1024
DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
DNS_NAME = rf"{DNS_LABEL}(\.{DNS_LABEL})*"
_LABEL_NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_DURATION_PART = r"([0-9]{1,9})([dhms])"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}

_dns_label = text_type(DNS_LABEL, 63, "is not a legal name; use lower-case letters, digits and '-'")
_dns_name = text_type(DNS_NAME, 253, "is not a legal name; use lower-case letters, digits, '-' and '.'")
_label_key = text_type(
    rf"({DNS_NAME}/)?{_LABEL_NAME}", 317, "is not a legal key; write name or example.com/name"
)
_label_value = text_type(
    f"({_LABEL_NAME})?", 63, "is not a legal label value; use letters, digits, '-', '_' and '.'"
)
_data_key = text_type(r"[-._a-zA-Z0-9]+", 253, "is not a legal key; use letters, digits, '-', '_' and '.'")
_duration = text_type(f"({_DURATION_PART})+", 24, "is not a duration; write it like 90s, 10m or 1h30m")
_line = text_type(
    r"[^\x00-\x1f\x7f]+", MAX_LINE, "is empty or holds a control character; write one line of text"
)
_email = text_type(r"[^@\x00-\x20]+@[^@\x00-\x20]+", 254, "is not an email address; write name@example.com")

DnsLabel = Annotated[str, *_dns_label]
DnsName = Annotated[str, *_dns_name]
LabelKey = Annotated[str, *_label_key]
LabelValue = Annotated[str, *_label_value]
DataKey = Annotated[str, *_data_key]
Duration = Annotated[str, *_duration]
Line = Annotated[str, *_line]
Email = Annotated[str, *_email]
Labels = dict[LabelKey, LabelValue]
Annotations = dict[LabelKey, str]


@lru_cache(maxsize=256)
def seconds_of(duration: str) -> int:
    return sum(int(count) * _SECONDS[unit] for count, unit in re.findall(_DURATION_PART, duration))


def _quantity_text(value: Any) -> str:
    text = str(value)
    amount_of(text)
    return text


# No type in the CRD: int-or-string would refuse `cpu: 0.5`, which Kubernetes' own kinds accept.
Quantity = Annotated[
    str, BeforeValidator(_quantity_text), WithJsonSchema({"x-kubernetes-preserve-unknown-fields": True})
]


def _network(text: str) -> str:
    try:
        return str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        raise ValueError("is not a range of addresses; write it like 10.0.0.0/8") from None


Cidr = Annotated[str, AfterValidator(_network)]


class SecretKeyRef(Model):
    """One key of a Secret in the same namespace."""

    name: DnsName
    """The Secret's name."""
    key: DataKey
    """The key in its data."""


class Owner(Model):
    """Who answers for this."""

    team: Line
    """The team's name."""
    email: Email
    """Where to reach the team."""
    system_owner: Line | None = None
    """The accountable person, as free text."""


class LabelRequirement(Model):
    """A condition on one label."""

    key: LabelKey
    """The label's key."""
    operator: Operator
    """How the label is compared."""
    values: list[LabelValue] = Field(default=[], max_length=1000)
    """The values, for In and NotIn."""

    @model_validator(mode="after")
    def _values_fit_operator(self) -> Self:
        if bool(self.values) != (self.operator in ("In", "NotIn")):
            raise ValueError("values do not fit the operator; give values with In and NotIn, and only there")
        return self


class LabelSelector(Model):
    """Selects by labels, as everywhere in Kubernetes. An empty one selects everything."""

    match_labels: Labels = {}
    """Labels that must all be there, with these values."""
    match_expressions: list[LabelRequirement] = Field(default=[], max_length=100)
    """Conditions that must all hold."""

    @property
    def selector(self) -> Selector:
        expressions = (Requirement(e.key, e.operator, tuple(e.values)) for e in self.match_expressions)
        return Selector((*Selector.of(self.match_labels).requirements, *expressions))


def _without_default(schema: dict[str, Any]) -> None:
    del schema["default"]


UNSTORED = Field(json_schema_extra=_without_default)
"""Keeps a field's default out of the CRD. The API server would store it, and it would then count as set."""
