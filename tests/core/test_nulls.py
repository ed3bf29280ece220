import pytest

from argosy.core.marks import LAST_APPLIED
from argosy.core.nulls import nulls_lost

DEEP = '{"spec": {"values": %s}}'


@pytest.mark.parametrize(
    "record",
    [
        "null",
        "{null",
        '{"spec": [null]}',
        DEEP % ("[" * 500 + '{"a": null}' + "]" * 500),
        "[" * 99_999 + "null",
    ],
    ids=lambda record: record[:20],
)
def test_a_record_that_kubectl_did_not_write_breaks_no_admission(record):
    assert nulls_lost({"metadata": {"annotations": {LAST_APPLIED: record}}, "spec": {}}) == []
