"""The values of the Secrets that a source renders. They are compared, and never shown."""

import base64
from contextlib import suppress

from argosy.core.marks import LAST_APPLIED
from argosy.core.objects import Obj, annotations_of, with_metadata

_FIELDS = ("data", "stringData")


def decoded(obj: Obj) -> Obj:
    """With all values as text in `data`, so that it makes no difference how they are written."""
    if not _is_secret(obj["kind"]) or not all(isinstance(obj.get(field), dict | None) for field in _FIELDS):
        return obj
    data = dict(obj.get("data") or {})
    for key, value in data.items():
        with suppress(TypeError, ValueError):
            data[key] = base64.b64decode(value).decode("latin-1")
    for key, value in (obj.get("stringData") or {}).items():
        data[key] = str(value).encode(errors="replace").decode("latin-1")
    return {key: value for key, value in obj.items() if key not in _FIELDS} | ({"data": data} if data else {})


def hidden(obj: Obj, kind: str, stand_in: str) -> Obj:
    """`obj` may be a part of an object of that kind."""
    if not _is_secret(kind):
        return obj
    if LAST_APPLIED in (annotations := annotations_of(obj)):
        obj = with_metadata(obj, annotations=annotations | {LAST_APPLIED: stand_in})
    given = ((field, obj[field]) for field in _FIELDS if obj.get(field))
    return obj | {
        field: dict.fromkeys(its, stand_in) if isinstance(its, dict) else stand_in for field, its in given
    }


def _is_secret(kind: str) -> bool:
    """A slip in its kind makes it no less secret."""
    return kind.strip().lower() == "secret"
