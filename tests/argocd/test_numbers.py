import pytest

from argosy.core.snapshot import Snapshot
from argosy.fleet.components.kinds import FLEET_COMPONENT
from argosy.tenancy.kinds import XARGOAPP
from tests.support.fleet import CHART


@pytest.mark.parametrize("kind", [FLEET_COMPONENT, XARGOAPP])
def test_a_number_that_would_be_rounded_draws_the_advice_to_quote_it(kind):
    values = {"ids": [2**53, str(2**53 + 1), 2**53 + 1]}
    namespace = "argocd" if kind.namespaced else None
    obj = kind.api_kind.new("notifier", namespace, spec={"source": CHART | {"values": values}})
    (finding,) = (f for f in kind.plan(obj, Snapshot()).findings if f.reason == "NumberRounded")
    assert (finding.field, finding.remedy) == (
        "spec.source.values.ids[2]",
        'quote it, as in "9007199254740993"',
    )
