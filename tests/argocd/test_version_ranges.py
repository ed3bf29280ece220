"""Ranges against Helm's own `semverCompare`, which is the library that Argo CD uses too."""

import json
import random
import subprocess

import pytest

from argosy.argocd.version_ranges import Range, range_in, version_of
from argosy.sandbox import programs

OPERATORS = ["", "=", "!=", ">", "<", ">=", "=>", "<=", "=<", "~", "~>", "^", ">= "]
BOUNDS = "* x 0 1 1.x 1.x.2 0.0 0.1 v1.1 1.1.* 0.0.0 0.0.1 0.1.1 1.1.1 1.1.1-rc.2 1.1-0 *-0 1.1.1+a".split()  # noqa: SIM905
VERSIONS = [
    *("0.0.0", "0.0.1", "0.0.2", "0.1.0", "0.1.1", "0.2.0", "0.1.1-rc.1", "1", "v1.1", "1.1.1", "1.1.1+b"),
    *(
        "1.1.2",
        "01.2.0",
        "2.0.0",
        "1.1.0-0",
        "1.1.1-rc",
        "1.1.1-rc.2",
        "1.1.1-rc.10",
        "1.1.1-rc.a",
        "2.0.0-1",
    ),
]
TEMPLATE = """rows:
{{- range $range := .Values.ranges }}
- "{{ range $.Values.versions }}{{ if semverCompare $range . }}y{{ else }}n{{ end }}{{ end }}"
{{- end }}
"""


@pytest.fixture
def helm_says(tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: ranges, version: 1.0.0}")
    (tmp_path / "templates" / "rows.yaml").write_text(TEMPLATE)

    def ask(ranges):
        (tmp_path / "values.yaml").write_text(json.dumps({"ranges": ranges, "versions": VERSIONS}))
        command = [programs.program("helm"), "template", tmp_path]
        return subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True)

    return ask


def test_a_range_allows_what_it_does_in_helm(helm_says):
    ranges, chance = [operator + bound for operator in OPERATORS for bound in BOUNDS], random.Random(1)
    ranges += [
        chance.choice([" ", ",", ", ", " || ", "||"]).join(chance.sample(ranges, 2)) for _ in range(200)
    ]
    ranges += [" - ".join(chance.sample(BOUNDS, 2)) for _ in range(30)] + [" 0.1 - 1 || 2.x ", "0 - 2, !=1"]

    answer = helm_says(ranges)

    rows = [json.loads(line[2:]) for line in answer.stdout.splitlines() if line.startswith('- "')]
    ours = ["".join("ny"[Range.parse(text).allows(version_of(v))] for v in VERSIONS) for text in ranges]
    assert dict(zip(ranges, ours, strict=True)) == dict(zip(ranges, rows, strict=True))


@pytest.mark.parametrize("text", ["main", "1.x,", ">=1 <", "1.2.3.4", "1.x ||", "release-1.x"])
def test_what_helm_takes_for_no_range_is_none(helm_says, text):
    assert "improper constraint" in helm_says([text]).stderr
    assert Range.parse(text) is None


def test_the_highest_is_chosen_by_precedence_and_keeps_its_spelling():
    names = ["latest", "v1.9.0", "v1.10.0", "1.10.0", "1.11.0-rc.1", "2.0.0"]
    assert range_in("1.*").highest(names) == "v1.10.0"
    assert range_in(">=1.0.0-0 <2").highest(names) == "1.11.0-rc.1"
    assert range_in("3.x").highest(names) is None


def test_a_short_version_is_no_range_to_argocd():
    assert range_in("1.10") is None
