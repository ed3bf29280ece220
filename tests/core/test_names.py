import re

from hypothesis import given, settings
from hypothesis import strategies as st

from argosy.core.fields import DNS_LABEL
from argosy.core.marks import owner_id
from argosy.core.names import unique_name
from argosy.core.objects import ApiKind


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(max_size=80), min_size=1, max_size=3))
def test_a_name_is_legal_whatever_its_parts(parts):
    name = unique_name(*parts)
    assert re.fullmatch(DNS_LABEL, name)
    assert len(name) <= 63


def test_parts_that_read_alike_get_different_names():
    assert unique_name("a-b", "c") != unique_name("a", "b-c")


def test_the_owner_label_is_a_stored_format():
    assert (
        owner_id(ApiKind("argosy.dev/v1", "XNamespace").ref("checkout")) == "edaf1b510a68da9d757314912cea41f6"
    )
