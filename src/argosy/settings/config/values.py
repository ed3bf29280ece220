"""A setting's value as the text that Argo CD reads, and back. Faults are `ValueError("what; remedy")`."""

import re
from decimal import Decimal
from typing import Any

from argosy.argocd.settings_keys import Setting
from argosy.core.fields import amount_of, seconds_of
from argosy.core.findings import did_you_mean
from argosy.settings.yaml_text import read_yaml, write_yaml

_DURATION_PART = r"([0-9]{1,12}(?:\.[0-9]{1,9})?)(ns|us|ms|s|m|h|d)"
_UNITS = {"ns": "1e-9", "us": "1e-6", "ms": "1e-3", "s": "1", "m": "60", "h": "3600", "d": "86400"}
_SHAPES = {
    "bool": (r"true|false", 'is not "true" or "false"', "write one of them, in lower case"),
    "int": (r"-?[0-9]{1,10}", "is not a whole number", 'write it like "20"'),
    "float": (r"[0-9]{1,10}(\.[0-9]{1,10})?", "is not a number", 'write it like "50" or "0.5"'),
    "duration": (rf"0|({_DURATION_PART}){{1,7}}", "is not a duration", "give it a unit, like 90s"),
    "pairs": (r"([^,=]+=[^,]*(,[^,=]+=[^,]*)*)?", "is not a list of pairs", "write it like a=1,b=2"),
}


def text_of(setting: Setting, value: Any) -> str:
    if setting.type == "yaml":
        return write_yaml(value)
    if setting.type == "duration":
        # Argo CD 2.12 and 2.13 take 1m30s for a mistake, and silently use the default.
        return f"{seconds_of(value)}s"
    if setting.type == "list":
        return setting.separator.join(value)
    return str(value).lower() if setting.type == "bool" else str(value)


def value_of(setting: Setting, text: str) -> Any:
    """Argo CD takes the default for text that it cannot read, and says nothing."""
    pattern, problem, remedy = _SHAPES.get(setting.type, (r"(?s).*", "", ""))
    if not re.fullmatch(pattern, text):
        raise ValueError(f"{problem}; {remedy}")
    if setting.values and text and text not in setting.values:
        remedy = did_you_mean(text, setting.values, f"use one of {', '.join(filter(None, setting.values))}")
        raise ValueError(f"is not an allowed value; {remedy}")
    match setting.type:
        case "bool":
            return text == "true"
        case "int":
            return int(text)
        case "duration":
            return _whole_seconds(text)
        case "list":
            return [item.strip() for item in text.split(setting.separator) if item.strip()]
        case "yaml":
            return read_yaml(text)
        case "quantity":
            amount_of(text)
    return text


def _whole_seconds(duration: str) -> str:
    """Unchanged if every version of Argo CD reads it, or if it has a fraction of a second."""
    seconds = sum(
        Decimal(count) * Decimal(_UNITS[unit]) for count, unit in re.findall(_DURATION_PART, duration)
    )
    return duration if re.fullmatch(r"[0-9]+[smh]", duration) or seconds % 1 else f"{int(seconds)}s"
