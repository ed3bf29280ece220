"""The chart evaluates some values as templates. Those that only look a value up are filled in here."""

import re
from typing import Any

from argosy.core.objects import Obj
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.secrets import is_secret, replaced
from argosy.migrate.importing.workloads import as_text

_ACTION = re.compile(r"\{\{(?:(.*?)\}\}|.*)", re.DOTALL)
_OPERAND = r'\$?\.Values(?:\.\w+)+|\$?\.Release\.Namespace|"[^"\\]*"|`[^`]*`|TAG'
_LOOKUP = re.compile(rf"({_OPERAND})(?: \| default ({_OPERAND}))?|default ({_OPERAND}) ({_OPERAND})")
_DEFAULT_TAG = re.compile(r'\(?(include|template) "argo-cd\.defaultTag" [.$]\)?')
_CHARTS_TAG = "{{ the chart's version }}"
_NEEDS_HELM = "only Helm can fill in its template; write it out, or import what `helm template` prints"


class _NeedsHelm(Exception):
    pass


class Templates:
    def __init__(self, harvest: Harvest, values: Fields, namespace: str) -> None:
        self._harvest = harvest
        self._values = values
        self._namespace = namespace

    def take(self, fields: Fields, *types: type) -> Any:
        """The value as the chart would write it. Otherwise None, with a note."""
        return self._take(fields, fields.peek(), types)

    def maps(self, fields: Fields) -> list[Obj]:
        return list(filter(None, (self.take(item, dict) for item in fields.items())))

    def entries(self, fields: Fields) -> Obj:
        filled = {key: self.take(entry) for key, entry in fields.entries().items()}
        return {key: as_text(value) for key, value in filled.items() if value is not None}

    def container(self, fields: Fields) -> Obj | None:
        """For a field whose image is Argo CD's unless it says otherwise, and then follows the version."""
        given = fields.peek()
        if isinstance(given, dict) and self._is_argocds(given.get("image")):
            given = {key: value for key, value in given.items() if key != "image"}
        container: Obj | None = self._take(fields, given, (dict,))
        return container

    def _take(self, fields: Fields, value: Any, types: tuple[type, ...]) -> Any:
        try:
            filled = replaced(value, lambda _, scalar: self._filled(scalar))
        except _NeedsHelm:
            self._harvest.lose(fields.name(), _NEEDS_HELM)
            fields.settle()
            return None
        return None if fields.take("", *types) is None else filled

    def _is_argocds(self, image: Any) -> bool:
        own = f"{self._values.effective('global.image.repository')}:{self._operand('TAG')}"
        try:
            return "{{" in str(image) and self._substituted(str(image)) == own
        except _NeedsHelm:
            return False

    def _filled(self, scalar: Any) -> Any:
        if not (isinstance(scalar, str) and "{{" in scalar):
            return scalar
        if _CHARTS_TAG in (text := self._substituted(scalar)):
            raise _NeedsHelm
        return text

    def _substituted(self, text: str) -> str:
        return _ACTION.sub(lambda action: self._result(action[1] or ""), text)

    def _result(self, action: str) -> str:
        if not (lookup := _LOOKUP.fullmatch(_DEFAULT_TAG.sub("TAG", action.strip()))):
            raise _NeedsHelm
        first, fallback = lookup[1] or lookup[4], lookup[2] or lookup[3]
        value = self._operand(first)
        return as_text(self._operand(fallback) if fallback and not value else value)

    def _operand(self, word: str) -> Any:
        if word == "TAG":
            return self._values.peek("global.image.tag") or _CHARTS_TAG
        if word[0] in '"`':
            return word[1:-1]
        if word.endswith(".Release.Namespace"):
            return self._namespace
        place = word.partition(".Values.")[2]
        value = self._values.effective(place)
        # Under another name, a secret would no longer be recognised.
        if isinstance(value, dict | list) or is_secret(place.rpartition(".")[2], value):
            raise _NeedsHelm
        if self._values.default(place.partition(".")[0]) is None:  # A key of the user's own, made for this.
            self._values.settle(place)
        return value
