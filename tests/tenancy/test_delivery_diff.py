"""What `argosy diff` says of a namespace's clusters must be what the operator then does there."""

import pytest

from argosy.core.world import Mode
from argosy.files.loader import load_files
from argosy.files.writer import to_yaml_stream
from argosy.kinds import CATALOG
from argosy.preview.clusters import with_clusters
from argosy.preview.comparison import _compare
from tests.support.delivery import platform, roaming_team
from tests.support.teams import xnamespace
from tests.tenancy.delivery_simulation import Hub, shop

ADOPTING = roaming_team(adoptNamespaces=["shop"])


@pytest.fixture
def diff(tmp_path):
    def compare(hub, *objects):
        (file := tmp_path / "all.yaml").write_text(to_yaml_stream([platform(), *objects]))
        world = hub.world(Mode.PREVIEW)
        return with_clusters(*_compare(world, load_files([str(file)]), "default", True, CATALOG))

    return compare


def on(cluster, comparison):
    groups = (group for group in comparison.groups if cluster in group.waves[""])
    return {change.ref.api_kind.kind: change for group in groups for change in group.changes}


def actions(cluster, comparison):
    return {kind: change.action for kind, change in on(cluster, comparison).items()}


@pytest.mark.parametrize(("policy", "action"), [("Retain", "release"), ("Delete", "delete")])
def test_removing_the_file_says_whether_the_namespace_goes(diff, policy, action):
    another = xnamespace("another")
    changes = on("a", diff(Hub(another, shop(deletionPolicy=policy)).settle(), roaming_team(), another))

    assert [changes[kind].action for kind in ("Namespace", "ResourceQuota")] == [action, action]
    assert bool(changes["Namespace"].danger) == (policy == "Delete")
    assert changes["RoleBinding"].action == "delete"


def test_narrowing_under_delete_keeps_it_and_the_remedy_does_not_aim_at_the_hub(diff):
    hub = Hub(shop(deletionPolicy="Delete")).settle()
    comparison = diff(hub, roaming_team(), shop(deletionPolicy="Delete", clusters={"names": ["b"]}))

    assert (actions("a", comparison)["Namespace"], actions("b", comparison)) == ("release", {})
    [left] = (each.finding for each in comparison.problems if each.finding.reason == "LeftBehind")
    assert "kubectl --context" in left.remedy


def test_an_adopted_namespace_shows_only_what_the_file_changes(diff):
    hub = Hub(ADOPTING).settle(a="OutOfSync")
    comparison = diff(hub, ADOPTING, shop(roles={"auditors": "edit"}))

    assert actions("a", comparison) == actions("b", comparison) == {"RoleBinding": "update"}


def test_someone_elses_namespace_gets_nothing_until_it_is_handed_over(diff):
    hub = Hub().settle(a="OutOfSync")

    assert actions("a", diff(hub, roaming_team(), shop(roles={"auditors": "edit"}))) == {}
    assert actions("a", diff(hub, ADOPTING, shop())) == {"Namespace": "update", "RoleBinding": "create"}
