from decimal import Decimal

import pytest

from argosy.core.fields import Duration, Labels, LabelSelector, Owner, Quantity, amount_of, seconds_of
from argosy.core.findings import Blocked
from argosy.core.model import Model
from argosy.core.parsing import parse


class Sample(Model):
    owner: Owner | None = None
    cpu: Quantity = "1"
    soak: Duration = "1m"
    replicas: int = 1
    labels: Labels = {}
    selectors: dict[str, list[LabelSelector]] = {}


def findings_of(obj):
    with pytest.raises(Blocked) as blocked:
        parse(Sample, obj)
    return [str(finding) for finding in blocked.value.findings]


@pytest.mark.parametrize(
    ("obj", "finding"),
    [
        ({"replica": 2}, 'replica: is not a known field; did you mean "replicas"?'),
        ({"replicas": "2"}, "replicas: is text, but must be a whole number; write one, without quotes"),
        (
            {"owner": {"team": 1.1, "email": "a@b"}},
            "owner.team: is a number, but must be text; put it in quotes",
        ),
        ({"owner": {"team": "a"}}, "owner.email: is required; add it"),
        ({"cpu": "2 cores"}, "cpu: is not a quantity; write it like 500m, 2, 4Gi or 50G"),
        ({"soak": "10"}, "soak: is not a duration; write it like 90s, 10m or 1h30m"),
        (
            {"selectors": {"a.b": [{"matchlabels": {}}]}},
            'selectors[a.b][0].matchlabels: is not a known field; did you mean "matchLabels"?',
        ),
        (
            {"selectors": {"a": [{"matchExpressions": [{"key": "k", "operator": "in"}]}]}},
            'selectors.a[0].matchExpressions[0].operator: is not an allowed value; did you mean "In"?',
        ),
    ],
)
def test_a_mistake_names_its_field_and_its_remedy(obj, finding):
    assert findings_of(obj) == [finding]


def test_every_mistake_is_told_at_once_and_no_value_is_repeated():
    findings = findings_of({"cpu": "hunter2", "soak": "hunter2", "labels": {"a": "hunter2!"}, "x": "hunter2"})
    assert len(findings) == 4
    assert "hunter2" not in "".join(findings)


def test_a_key_with_no_value_is_no_key():
    assert parse(Sample, {"cpu": None, "labels": None}) == parse(Sample, {})


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        (2, 2),
        ("2", 2),
        (0.5, "0.5"),
        ("500m", "0.5"),
        ("50G", 50 * 10**9),
        ("1Ti", 2**40),
        ("1e3", 1000),
        ("1E", 10**18),
    ],
)
def test_quantities(written, amount):
    assert amount_of(parse(Sample, {"cpu": written}).cpu) == Decimal(amount)


def test_durations():
    assert [seconds_of(text) for text in ("90s", "1h30m", "2d")] == [90, 5400, 172800]
