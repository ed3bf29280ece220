"""Finds the common faults for which Go refuses a template. It reads words and blocks, and is no parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from argosy.core.findings import did_you_mean

_BLOCKS = ("if", "range", "with", "define", "block")
_KEYWORDS = {*_BLOCKS, "else", "end", "break", "continue", "template", "true", "false", "nil"}
_GO = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery"
_SPRIG = """
abbrev abbrevboth add add1 add1f addf adler32sum ago all any append atoi b32dec b32enc b64dec b64enc base
bcrypt biggest buildCustomCert camelcase cat ceil chunk clean coalesce compact concat contains date dateInZone
dateModify date_in_zone date_modify decryptAES deepCopy deepEqual default derivePassword dict dig dir div divf
duration durationRound empty encryptAES ext fail first float64 floor fromJson genCA genCAWithKey genPrivateKey
genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey get getHostByName has hasKey
hasPrefix hasSuffix hello htmlDate htmlDateInZone htpasswd indent initial initials int int64 isAbs join
kebabcase keys kindIs kindOf last list lower max maxf merge mergeOverwrite min minf mod mul mulf mustAppend
mustChunk mustCompact mustDateModify mustDeepCopy mustFirst mustFromJson mustHas mustInitial mustLast
mustMerge mustMergeOverwrite mustPrepend mustPush mustRegexFind mustRegexFindAll mustRegexMatch
mustRegexReplaceAll mustRegexReplaceAllLiteral mustRegexSplit mustRest mustReverse mustSlice mustToDate
mustToJson mustToPrettyJson mustToRawJson mustUniq mustWithout must_date_modify nindent nospace now omit
osBase osClean osDir osExt osIsAbs pick pluck plural prepend push quote randAlpha randAlphaNum randAscii
randBytes randInt randNumeric regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll
regexReplaceAllLiteral regexSplit repeat replace rest reverse round semver semverCompare seq set sha1sum
sha256sum shuffle snakecase sortAlpha split splitList splitn squote sub subf substr swapcase ternary title
toDate toDecimal toJson toPrettyJson toRawJson toString toStrings trim trimAll trimPrefix trimSuffix trimall
trunc tuple typeIs typeIsLike typeOf uniq unixEpoch unset until untilStep untitle upper urlJoin urlParse
uuidv4 values without wrap wrapWith
"""
FUNCTIONS = frozenset(f"{_GO} {_SPRIG}".split())
"""Those that every supported version has."""
NEWER_FUNCTIONS = frozenset({"sha512sum"})
"""Those that 2.12 lacks."""

_OPENING = re.compile(r"\{\{(?:-[ \t\r\n])?")
_COMMENT_END = re.compile(r"\*/(?:[ \t\r\n]-)?\}\}")
_TOKEN = re.compile(
    r"""(?P<end>(?:[ \t\r\n]-)?\}\})|[ \t\r\n]"""
    r"""|(?P<word>"(?:[^"\\\n]|\\[abfnrtvxuU0-7\\"])*+"|`[^`]*+`|'(?:[^'\\\n]|\\.)++'|[-+]?\.?\d[\w.]*+"""
    r"""|(?:[$.]\w*+|\w++)(?=[\s.,|:()]|\}\}|\Z)|:=|[=|,()])"""
)


@dataclass
class _Block:
    keyword: str
    start: int = 0
    variables: set[str] = field(default_factory=set)
    has_else: bool = False


class _Fault(Exception):
    """Its arguments are where it is, what is wrong, and how to fix it."""


def template_fault(text: str, functions: frozenset[str]) -> tuple[str, str] | None:
    """The first one: what is wrong, and how to fix it."""
    blocks = [_Block("", variables={"$"})]
    try:
        for start, words in _actions(text):
            _follow_blocks(start, words, blocks)
            _check_words(start, words, blocks, functions)
        if blocks[1:]:
            raise _Fault(
                blocks[-1].start, f"has a block `{blocks[-1].keyword}` without an end", "add {{end}}"
            )
    except _Fault as fault:
        start, problem, remedy = fault.args
        line = text.count("\n", 0, start) + 1
        return (f"at its line {line}, {problem}" if "\n" in text.strip() else problem), remedy
    return None


def _actions(text: str) -> Iterator[tuple[int, list[str]]]:
    position = 0
    while opening := _OPENING.search(text, position):
        start, position = opening.span()
        if text.startswith("/*", position):
            if not (end := _COMMENT_END.match(text, max(text.find("*/", position + 2), position))):
                raise _Fault(start, "has a comment that is not closed", "end it with */}}")
            position = end.end()
            continue
        words: list[str] = []
        while (token := _TOKEN.match(text, position)) and not token["end"]:
            words += filter(None, [token["word"]])
            position = token.end()
        if token is None:
            raise _Fault(start, *_stumble(text[position:]))
        position = token.end()
        yield start, words


def _stumble(rest: str) -> tuple[str, str]:
    character = re.sub(r"^[$.]?\w*", "", rest[:300])[:1]
    if character in ("", "}") or "}}" not in rest:
        return "has a {{ that is not closed", "end it with }}"
    if character in "\"'`":
        return (
            "has quoted text that is not closed, or has an unknown escape",
            "check its quotes and backslashes",
        )
    if character.isspace():
        return "has an unusual space, such as a non-breaking one, inside {{ }}", "type a plain one"
    if character in "-/[":
        return f"has a stray {character} inside {{{{ }}}}", 'read such a key with index, as in index .a "b-c"'
    return f"has a stray {character} inside {{{{ }}}}", "check that each {{ before it is closed"


def _follow_blocks(start: int, words: list[str], blocks: list[_Block]) -> None:
    if not words:
        raise _Fault(start, "has an empty {{ }}", "fill it, or remove it")
    keyword, inner = words[0], blocks[-1]
    if words[-1] in _BLOCKS:
        raise _Fault(start, f"has `{words[-1]}` with nothing after it", "add its value")
    if keyword in _BLOCKS:
        if len(blocks) > 100:
            raise _Fault(start, "has blocks that are more than 100 deep", "use fewer")
        blocks.append(_Block(keyword, start))
    elif keyword == "end":
        if words[1:] or not inner.keyword:
            raise _Fault(
                start, "has an `end` that closes nothing, or has more after it", "remove what is extra"
            )
        blocks.pop()
    elif keyword == "else":
        if inner.keyword not in _BLOCKS[:3] or inner.has_else:
            raise _Fault(start, "has an `else` that belongs to no block", "remove it, or add its `if`")
        if words[1:] and words[1] not in ("if", "with"):
            raise _Fault(start, "has an `else` with a value", "write `else if`")
        inner.has_else = not words[1:]
    elif keyword in ("break", "continue") and all(block.keyword != "range" for block in blocks):
        raise _Fault(start, f"has `{keyword}` outside `range`", "remove it")


def _check_words(start: int, words: list[str], blocks: list[_Block], functions: frozenset[str]) -> None:
    depth = 0
    for index, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if depth < 0:
            break
        if word[0] == "$" and words[index + 1 : index + 2] in ([":="], ["="], [","]):
            blocks[-1].variables.add(word)
        elif word[0] == "$" and not any(word in block.variables for block in blocks):
            raise _Fault(
                start, f"uses the variable {word[:63]}, which is not defined there", "set it with :="
            )
        elif word.isidentifier() and word not in functions and word not in _KEYWORDS:
            remedy = did_you_mean(word, sorted(functions), "begin a value with a dot, as in .app")
            raise _Fault(start, f'calls "{word[:63]}", which is no function', remedy)
    if depth:
        raise _Fault(start, "has unbalanced parentheses", "close each ( with a )")
