import pytest

from argosy.core.apikinds import SECRET
from argosy.core.marks import FIELD_MANAGER
from argosy.core.objects import encode_data
from argosy.core.plan import Child
from argosy.core.stamping import stamped_child
from argosy.engine.comparison import intent_of, mutation_of, would_change


def secret(**values):
    return stamped_child(Child(SECRET.new("git", "shop", data=encode_data(values))), SECRET.ref("owner"))


def test_a_rotated_value_is_a_new_intent_although_the_digest_stays():
    old, new = secret(password="old"), secret(password="new")

    assert old["metadata"] == new["metadata"]
    assert intent_of(old, FIELD_MANAGER) != intent_of(new, FIELD_MANAGER)


def test_a_mutation_names_our_changed_keys_and_no_value():
    desired = secret(user="deploy", password="hunter2")

    assert mutation_of(desired, secret(user="deploy", password="hunter2", theirs="x")) is None
    finding = mutation_of(desired, secret(user="deploy", password="other"))
    assert finding.problem == "a mutating webhook changes password of Secret shop/git"


@pytest.mark.parametrize(
    ("live", "merge", "changes"),
    [
        ({"a": 1}, {"a": 1}, False),
        ({"a": 1}, {"a": None}, True),
        ({}, {"a": {"b": None}}, False),
        ({}, {"a": []}, False),
        ({}, {"a": {}}, True),
    ],
)
def test_an_edit_is_sent_only_if_it_changes_something(live, merge, changes):
    assert would_change(live, merge) == changes
