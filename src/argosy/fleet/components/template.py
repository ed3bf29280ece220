"""One Go template for many JSON documents.

What the documents share is written once and only their differences branch, so that the ApplicationSet
grows with the overrides, not with the clusters times the values.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from argosy.core.objects import canonical_json
from argosy.fleet.components import placeholders

_ESCAPE = ' | toRawJson | trimPrefix "\\"" | trimSuffix "\\""'
# A brace before another would open an action, and so would one before an action of ours.
_OPENING_BRACE = re.compile(r"\{(?=\{|\$\{cluster\.)")


def template_of(documents: Mapping[str, Any]) -> str:
    """Renders the document whose key is the parameter `variant`, with the parameter `facts` filled in."""
    values = list(documents.values())
    if all(value is values[0] for value in values):
        return _literal(canonical_json(values[0]))
    if all(isinstance(value, dict) for value in values) and set.intersection(*map(set, values)):
        return _map(documents)
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        items = ({name: value[i] for name, value in documents.items()} for i in range(len(values[0])))
        return f"[{','.join(map(template_of, items))}]"
    return _branches(documents)


def _map(documents: Mapping[str, Any]) -> str:
    by_key: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, document in documents.items():
        for key, value in document.items():
            by_key[key][name] = value
    shared, optional = [], []
    for key, values in sorted(by_key.items()):
        entry = f"{_literal(canonical_json(key))}:{template_of(values)}"
        if len(values) == len(documents):
            shared.append(entry)
        else:
            optional.append(f"{_action('if', values)},{entry}{{{{end}}}}")
    return f"{{{','.join(shared)}{''.join(optional)}}}"


def _branches(documents: Mapping[str, Any]) -> str:
    by_text: dict[str, list[str]] = defaultdict(list)
    for name, document in documents.items():
        by_text[canonical_json(document)].append(name)
    *rare, (commonest, _) = sorted(by_text.items(), key=lambda pair: (len(pair[1]), pair[0]))
    if not rare:
        return _literal(commonest)
    branches = (
        _action("else if" if i else "if", names) + _literal(text) for i, (text, names) in enumerate(rare)
    )
    return f"{''.join(branches)}{{{{else}}}}{_literal(commonest)}{{{{end}}}}"


def _action(keyword: str, variants: Iterable[str]) -> str:
    return f"{{{{{keyword} eq .variant {' '.join(map(canonical_json, sorted(variants)))}}}}}"


def _literal(json_text: str) -> str:
    pieces = placeholders.pieces_of(_OPENING_BRACE.sub('{{"{"}}', json_text))
    return "".join(
        piece if isinstance(piece, str) else f'{{{{index .facts "{piece.fact}"{_ESCAPE * piece.escapes}}}}}'
        for piece in pieces
    )
