from argosy.core.plan import Gauge
from argosy.engine.metrics import ResourceStates
from argosy.tenancy.model import XNamespace

SHOP, BANK = (XNamespace.api_kind().ref(name) for name in ("shop", "bank"))


def scraped(states):
    return {(s.name, s.labels.get("state")): s.value for family in states.collect() for s in family.samples}


def test_each_resource_counts_once_in_its_latest_state_and_with_its_latest_gauges():
    states = ResourceStates()
    states.update(SHOP, "Reconciling", [Gauge("argosy_example", "An example.", {}, 7)])
    states.update(BANK, "Reconciling", [])
    assert scraped(states) == {("argosy_resources", "Reconciling"): 2, ("argosy_example", None): 7}

    states.update(SHOP, "Ready", [])
    states.forget(BANK)
    states.forget(BANK)
    assert scraped(states) == {("argosy_resources", "Ready"): 1}
