"""Finds secrets that stand in the open: by a field's name, by what comes before them, or by their shape."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from argosy.argocd.repository_urls import without_user_name

_ENDING = (
    r"(?i:(?<!by)(?<!ask)pass(word|wd|phrase)?|(?<!\.)pw|_pwd|_pat|_dsn|secret|token|credentials?|headers"
    r"|authorization|(api|access|account|age|encryption|license|private|secret|signing)[-_.]?key)"
)
_NAME = rf"(?<![-\w.])(?P<name>[-\w.]*?{_ENDING})"
_NAMES_A_SECRET_OBJECT = re.compile(r"(existing\w*|pull|tls|/auth-(tls-)?)secret$", re.IGNORECASE)
_STANDS_FOR_ONE = re.compile(
    r"true|false|((?i:bearer|basic|token) )?\$[-\w.:]+|.*\$[({].*|(\{\{|[<`]).*|(/[-a-z0-9_.]+){2,}",
    re.DOTALL,
)
"""A switch, a reference, a placeholder or a file."""

_VALUE = r"""(?P<secret>(?<=")[^"\n]+|(?<=')[^'\n]+|[^-=\s"';&|\\][^\s"';&|\\]*)"""
_AFTER_HEADER = r"""(: *+|[= ]"?(?=bearer|basic))(bearer |basic |token )?+"""
_IN_TEXT = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"""{_NAME}=["']?{_VALUE}""",
        rf"""(?=--){_NAME} +["']?{_VALUE}""",
        rf"""(?:^ *+(?:- )?|"){_NAME}(?:": *|: +)["']?(?![{{\[>]){_VALUE}(?=["']|,? *$)""",
        r"://[^/\s@:]*+:(?P<secret>[^/\s@]+)@",
        r"(?=(?P<url>https?://[^/\s@:]+@\S{0,300}))https?://(?P<secret>[^/\s@:]+)@",
        rf" (?:-u|--user)[ =][\"']?(?!\d+:)[-\w.@]++:(?!\d+\b){_VALUE}",
        rf"(?i:(authorization|-token|-api-key){_AFTER_HEADER}){_VALUE}",
        r"(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[^-]*-----(?s:.*?)(?:-----END [A-Z ]+-----|\Z))",
        r"hooks\.slack\.com/services/(?P<secret>[\w/]+)",
        r"(?<![-\w])(?P<secret>(?:gh[oprsu]_|github_pat_|glpat-|xox[abp]-|hvs\.|AGE-SECRET-KEY-|GOCSPX-)[-\w]{16,}"
        r"|eyJ[-\w]{8,}+\.[-\w]{8,}+\.[-\w]+|\$2[aby]\$\d\d\$[./\w]{53})",
    )
]
_VARIABLE = re.compile(r"(^|_)(PASSWORD|SECRET|TOKEN)_(?!.*(NAME|FILE|PATH|DIR|URL|TTL|TYPE)$)|_KEY$")
_RANDOM = re.compile(r"[A-Za-z0-9]{16,}")

Span = tuple[int, int]


def secret_spans(name: str, text: str) -> list[Span]:
    """Where they are in the text of a field, in order and apart."""
    if _is_named(name, text):
        return [(0, len(text))]
    spans: list[Span] = []
    for start, end in sorted(_found_in(text), key=lambda span: (span[0], -span[1])):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _is_named(name: str, text: str) -> bool:
    if not (text and re.search(f"{_ENDING}$", name)) or _NAMES_A_SECRET_OBJECT.search(name):
        return False
    lists_only_names = name.lower().endswith("headers") and not re.search("[=:]", text)
    return not (lists_only_names or _STANDS_FOR_ONE.fullmatch(text))


def _found_in(text: str) -> Iterator[Span]:
    for pattern in _IN_TEXT:
        for match in pattern.finditer(text):
            url = match.groupdict().get("url", "")
            is_user_name = without_user_name(url) != url
            if _is_named(match.groupdict().get("name", "secret"), match["secret"]) and not is_user_name:
                yield match.span("secret")


def is_secret(name: str, value: Any) -> bool:
    """A password may be all digits."""
    return type(value) in (str, int) and bool(secret_spans(name, str(value)))


def is_secret_variable(name: str, value: Any) -> bool:
    """A variable works as well from a Secret, so a suspicion is enough."""
    if is_secret(name, value):
        return True
    if not isinstance(value, str) or not value or _STANDS_FOR_ONE.fullmatch(value):
        return False
    is_random = any(not (word.isalpha() or word.isdigit()) for word in _RANDOM.findall(value))
    return is_random or bool(_VARIABLE.search(name))


def named_items(items: list[Any], name: str) -> Iterator[tuple[str, Any]]:
    """In a list of arguments, a flag names the word after it."""
    for before, item in zip([None, *items], items, strict=False):
        follows_flag = isinstance(before, str) and re.fullmatch(r"-[-\w.]+", before)
        yield (str(before) if follows_flag and not str(item).startswith("-") else name), item


def replaced(value: Any, replace: Callable[[str, Any], Any], name: str = "") -> Any:
    """With `replace(name, scalar)` in place of each scalar. `{name: A, value: b}` gives b the name A."""
    if isinstance(value, dict):
        names = {"value": str(value.get("name"))}
        return {key: replaced(inner, replace, names.get(key) or key) for key, inner in value.items()}
    if isinstance(value, list):
        return [replaced(item, replace, its_name) for its_name, item in named_items(value, name)]
    return replace(name, value)


def holds_secret(value: Any, name: str = "") -> bool:
    return bool(replaced(value, lambda name, each: None if is_secret(name, each) else each, name) != value)
