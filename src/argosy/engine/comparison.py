"""Whether a write would change anything, as far as `managed_fields` cannot tell."""

from collections.abc import Hashable
from typing import Any

from argosy.core.apikinds import SECRET
from argosy.core.findings import Finding, warning
from argosy.core.objects import Obj, annotations_of, api_kind_of, dig, ref_of
from argosy.core.stamping import digest_key
from argosy.core.text import some


def intent_of(desired: Obj, manager: str) -> Hashable:
    """Equal for two writes that ask for the same."""
    return annotations_of(desired)[digest_key(manager)], *_secret_values(desired, desired).values()


def held_state(desired: Obj, live: Obj, our_fields: bytes) -> int:
    """Equal while nobody has touched what Argosy holds of an object."""
    return hash((our_fields, *_secret_values(desired, live).values()))


def mutation_of(desired: Obj, live: Obj) -> Finding | None:
    if changed := [
        key for key, value in _secret_values(desired, live).items() if value != desired["data"][key]
    ]:
        problem = f"a mutating webhook changes {some(sorted(changed))} of {ref_of(desired)}"
        remedy = "unless that is meant, exempt the Secret and remove those keys, to have them rewritten"
        return warning("", problem, remedy, "Mutated")
    return None


def would_change(live: object, merge: object) -> bool:
    """Removing a key from a map that is not there changes nothing, and nor does emptying such a list."""
    if isinstance(merge, dict) and merge:
        return any(would_change(dig(live, key), value) for key, value in merge.items())
    if merge == {}:
        return not isinstance(live, dict)
    return live != merge and not (live is None and merge == [])


def without_nulls(value: Any) -> Any:
    """As the API server stores it, so that an unchanged status compares equal."""
    if isinstance(value, dict):
        return {key: without_nulls(member) for key, member in value.items() if member is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list | tuple) else value


def _secret_values(desired: Obj, obj: Obj) -> dict[str, str | None]:
    """What `obj` has under the keys of a desired Secret. The digest leaves these values out."""
    keys = dig(desired, "data", default=()) if api_kind_of(desired) == SECRET else ()
    return {key: dig(obj, "data", key) for key in keys}
