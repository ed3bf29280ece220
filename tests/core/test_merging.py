import pytest

from argosy.core.merging import strategic_merge

FROM_MAP = {"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "a"}}}
FROM_SECRET = {"name": "A", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "a"}}}
LITERAL = {"name": "A", "value": "1"}
SCRATCH = {"name": "tmp", "emptyDir": {"medium": "Memory"}}
CLAIM = {"name": "tmp", "persistentVolumeClaim": {"claimName": "tmp"}}


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("env", FROM_MAP, FROM_SECRET),
        ("env", FROM_MAP, LITERAL),
        ("env", LITERAL, FROM_MAP),
        ("volumes", SCRATCH, CLAIM),
    ],
)
def test_another_source_replaces_the_one_that_was_there(field, old, new):
    assert strategic_merge({field: [old]}, {field: [new]}) == {field: [new]}


def test_the_same_source_is_merged():
    merged = strategic_merge(
        {"volumes": [SCRATCH]}, {"volumes": [{"name": "tmp", "emptyDir": {"sizeLimit": "1Gi"}}]}
    )

    assert merged["volumes"] == [{"name": "tmp", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}}]
