"""kubectl is the judge of what a file means."""

import itertools
import json
import subprocess

import pytest

from argosy.files.loader import load_text
from argosy.files.writer import to_yaml
from argosy.sandbox.programs import program

LISTED = """
    y Y yes YES yEs n N no No on On oN off OFF true True tRue false ~ null Null nULL = 0 -0 +1 007 0755
    089 0o755 0O7 0x1F 0X1f -0x1f 0xg 0b101 -0b11 0b2 1_000 1__0 _1 1_ 0_7 1.0 1.10 1. .5 -.5 +.5 ._5
    .5_0 1_0.5 1e3 1E+3 1e-3 1234e56 1e999 1e 0e0 . 1.2.3 3.4.3 v1.10 12:30 190:20:30 2024-01-02
    2024-01-02T03:04:05Z 50G 500m 25% 9223372036854775807 -9223372036854775808
    123456789012345678901234567890 inf nan Infinity ٣ 1٣
"""
WORDS = LISTED.split()
COMBINED = ["".join(each) for size in (2, 3) for each in itertools.product("01.e_x+", repeat=size)]
HEAD = "apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: sample}\n"


def printed_by_kubectl(text):
    command = [program("kubectl"), "label", "--local", "--filename=-", "--output=json", "a=b"]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def read_by_kubectl(text):
    return json.loads(printed_by_kubectl(text))["spec"]


def read(text):
    return load_text(text).documents[0].obj["spec"]


def typed(values):
    return {key: (type(value), value) for key, value in values.items()}


def test_unquoted_scalars_are_read_as_kubectl_reads_them():
    text = HEAD + "spec:\n" + "".join(f'  "{word}": {word}\n' for word in WORDS + COMBINED)
    assert typed(read(text)) == typed(read_by_kubectl(text))


def test_merges_tags_and_duplicates_are_read_as_kubectl_reads_them():
    text = f"""{HEAD}spec:
      one: &one {{a: 1, b: 1}}
      two: &two {{b: 2, c: 2}}
      overridden: {{<<: *one, a: 3}}
      overriding: {{a: 3, <<: *one}}
      several: {{<<: [*one, *two]}}
      quoted: {{"<<": 1}}
      twice: {{a: 1, a: 2}}
      keys: {{80: a, true: b}}
      empty:
      tags: [!!str 1.10, !!int "3", !custom 4, !!bool "yes", !!null ""]
    """
    assert read(text) == read_by_kubectl(text)


# Some CRDs, such as the Postgres operator's, have a kind in lower case.
OBJECTS = [
    {"apiVersion": "acid.zalan.do/v1", "kind": "postgresql", "metadata": {"name": name}, "spec": {"a": text}}
    for name, text in (("a", '}{ "} {\\'), ("b", "}\n{🍮"), ("c", {"b": {}}))
]


@pytest.mark.parametrize("between", ["", "\n", "\r\n\t "])
def test_a_stream_of_json_objects_is_read_as_kubectl_reads_and_prints_it(between):
    stream = between.join(map(json.dumps, OBJECTS))
    printed = printed_by_kubectl(stream)
    starts = [number for number, line in enumerate(printed.splitlines(), 1) if line == "{"]
    labelled = [obj | {"metadata": obj["metadata"] | {"labels": {"a": "b"}}} for obj in OBJECTS]

    assert [document.obj for document in load_text("\ufeff" + stream).documents] == OBJECTS
    documents = load_text(printed).documents
    assert [(each.place.line, each.obj) for each in documents] == list(zip(starts, labelled, strict=True))


def test_what_is_written_is_read_back_the_same():
    awkward = [
        "",
        " a",
        "a ",
        "a\n",
        "\n a\n\n",
        "a \nb",
        "a\r\nb",
        "\t",
        "---",
        "a: b",
        "#",
        "*",
        "é🍮",
        "\x00\x85\u2028",
    ]
    texts = [*WORDS, *COMBINED, *awkward, "long " * 100]
    values = {text: text for text in texts} | {"others": ["<<", 1, 0.5, 1e30, 1e-7, True, None, {}, []]}
    text = HEAD + to_yaml({"spec": values})
    assert read_by_kubectl(text) == values
    assert read(text) == values
