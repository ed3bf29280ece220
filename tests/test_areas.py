import pytest

from argosy.areas import catalog_for
from argosy.core.apikinds import OWN_KINDS
from argosy.kinds import CATALOG


def test_the_catalog_has_each_kind_of_the_table_once():
    assert sorted(kind.api_kind.kind for kind in CATALOG.kinds) == sorted(OWN_KINDS)


def test_only_the_areas_that_are_asked_for_are_loaded():
    kinds = catalog_for(["XArgoApp", "Secret"]).kinds
    assert [kind.plural for kind in kinds] == ["teams", "xnamespaces", "xargoapps"]


@pytest.mark.parametrize("kind", CATALOG.kinds, ids=lambda kind: kind.plural)
def test_a_kind_loaded_alone_brings_its_folds_and_the_kinds_that_it_makes(kind):
    # An app becomes a component only in files that say so, and tests/tenancy checks that those load it.
    alone = catalog_for([kind.api_kind.kind, *(["FleetComponent"] if kind.plural == "xargoapps" else [])])
    needed = {kind.api_kind} | {each.api_kind for each in CATALOG.kinds if each.api_kind in kind.makes}
    assert needed <= {each.api_kind for each in alone.kinds}
    assert all(fold in alone.folds for fold in CATALOG.folds if kind.api_kind in fold.members)
