import pytest

from argosy.areas import KIND_NAMES, catalog_for
from argosy.kinds import CATALOG


def test_every_kind_is_named():
    assert {kind.api_kind.kind for kind in CATALOG.kinds} == KIND_NAMES


@pytest.mark.parametrize("kind", CATALOG.kinds, ids=lambda kind: kind.plural)
def test_a_kind_loaded_alone_brings_its_folds_and_the_kinds_that_it_makes(kind):
    alone = catalog_for([kind.api_kind.kind])
    needed = {kind.api_kind} | {each.api_kind for each in CATALOG.kinds if each.api_kind in kind.makes}
    assert needed <= {each.api_kind for each in alone.kinds}
    assert all(fold in alone.folds for fold in CATALOG.folds if kind.api_kind in fold.members)
