"""From the text of manifests to objects."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from argosy.core.objects import Obj, dig
from argosy.files.limits import Usage
from argosy.files.parser import Parser, Unreadable
from argosy.manifests import SourceError

_SEPARATOR = re.compile(rb"^---[ \t\r]*(?:#.*)?$", re.MULTILINE)


class Documents:
    """Reads each text once: most of what a chart prints is the same on all clusters, and before a change."""

    def __init__(self) -> None:
        self._read: dict[bytes, list[Obj]] = {}

    def objects_in(self, stream: bytes, name: str) -> list[Obj]:
        objects, usage, line = [], Usage(), 0
        for text in _SEPARATOR.split(stream):
            if text not in self._read:
                source = re.match(rb"\s*# Source: (.*)", text)
                where = (source[1].decode(errors="replace"), -2) if source else (name, line)
                values = _values(text, usage, *where)
                self._read[text] = [obj for value in values for obj in _flattened(value, where[0])]
            objects += self._read[text]
            line += text.count(b"\n")
        return objects


def map_in(text: bytes, name: str) -> Obj:
    value = next(_values(text, Usage(), name), None)
    if not isinstance(value, dict | None):
        raise SourceError(f"{name} is not a map of fields")
    return value or {}


def _flattened(value: Any, name: str) -> Iterator[Obj]:
    """A List counts as its items."""
    if value is None:
        return
    if not (isinstance(value, dict) and isinstance(value.get("kind"), str) and value["kind"]):
        raise SourceError(
            f"{name} holds a document that has no kind", "give it apiVersion, kind and metadata"
        )
    if isinstance(value.get("items"), list):
        for item in value["items"]:
            yield from _flattened(item, name)
    elif "items" not in value or value["items"] is not None or {"spec", "status"} & value.keys():
        if not isinstance(value.get("metadata"), dict) or not value.get("apiVersion"):
            raise SourceError(f"{name} holds a {value['kind']} without apiVersion or metadata", "add it")
        for field in ("labels", "annotations"):
            entries = dig(value, "metadata", field) or {}
            if not (
                isinstance(entries, dict) and all(isinstance(each, str | None) for each in entries.values())
            ):
                raise SourceError(
                    f"{name} holds a {value['kind']} whose {field} are not all text", "quote them"
                )
        yield value


def _values(text: bytes, usage: Usage, name: str, lines_before: int = 0) -> Iterator[Any]:
    try:
        for value, _, _ in Parser(text, usage, keys_as_read=True).documents():
            yield value
    except Unreadable as failure:
        problem, remedy = failure.finding.problem, failure.finding.remedy
        raise SourceError(f"{name}:{lines_before + failure.line}: {problem}", remedy) from None
    except yaml.MarkedYAMLError as failure:
        line = lines_before + (failure.problem_mark.line + 1 if failure.problem_mark else 1)
        remedy = "check the indentation, quotes and brackets"
        raise SourceError(f"{name}:{line}: is not valid YAML: {failure.problem}", remedy) from None
    except yaml.reader.ReaderError as failure:
        raise SourceError(f"{name} is not text ({failure.reason})", "save it as UTF-8") from None
