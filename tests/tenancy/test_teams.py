"""A Team's names, roles and suspension, as plans."""

import itertools

import pytest

from argosy.core.apikinds import CLUSTER_ROLE
from argosy.core.globs import matches
from argosy.core.objects import annotations_of, dig, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.instances.kinds import INSTANCE
from argosy.offline.evaluation import evaluate_objects
from argosy.tenancy.kinds import TEAM, XARGOAPP, XNAMESPACE
from argosy.tenancy.teams.claims import Claim, Claims
from tests.support.delivery import objects_in, platform
from tests.support.fleet import registered
from tests.support.instances import instance
from tests.support.teams import member, named_team, team, xargoapp, xnamespace
from tests.support.tenancy import findings_of, live, made, plan_of, reconciled, rules, spec_of, with_metadata

PAY, SUSPENDED = named_team("pay"), named_team("pay", suspended=True)


def problems(*objects):
    return [(each.resource, each.finding.field) for each in evaluate_objects(objects).problems]


def bound(plan):
    bindings = made(plan, "RoleBinding")
    return {each["roleRef"]["name"]: [subject["name"] for subject in each["subjects"]] for each in bindings}


def test_claims_find_what_trying_every_text_finds():
    def words(letters, longest):
        return ["".join(word) for n in range(1, longest + 1) for word in itertools.product(letters, repeat=n)]

    globs, texts = words("ab*", 3), words("ab", 5)
    matched = {glob: {text for text in texts if matches(text, [glob])} for glob in globs}
    claims = Claims(Claim(glob, team=glob) for glob in globs)
    overlaps = claims.overlaps()

    for text in texts:
        assert {claim.glob for claim in claims.on(text)} == {glob for glob in globs if text in matched[glob]}
    for glob in globs:
        expected = {other for other in globs if other != glob and matched[glob] & matched[other]}
        assert {claim.glob for claim in overlaps.get(Claim(glob, glob), ())} == expected


@pytest.mark.parametrize(
    ("resource", "fields"),
    [
        (member("pay-b", managedBy="pay-a", apps=["pay-x", "*"]), []),
        (xargoapp("pay-x", destination={"namespace": "pay-a"}), []),
        (xnamespace("free"), []),
        (member("free", "open"), []),
        (member("pay-b", "open"), ["metadata.name"]),
        (member("free", "pay"), ["metadata.name"]),
        (xnamespace("pay-b"), ["metadata.name"]),
        (xnamespace("free", apps=["own", "pay-x"]), ["spec.apps[1]"]),
        (xnamespace("free", managedBy="pay-a"), ["spec.managedBy"]),
        (member("pay-b", managedBy="shared"), ["spec.managedBy"]),
        (xargoapp("free", destination={"namespace": "pay-a"}), ["metadata.name"]),
        (xargoapp("pay-x", destination={"namespace": "plain"}), ["metadata.name"]),
        (xargoapp("pay-x", destination={"namespace": "elsewhere"}), ["spec.destination.namespace"]),
        (xargoapp("free", destination={"namespace": "pay-absent"}), ["spec.destination.namespace"]),
    ],
)
def test_a_team_keeps_to_its_names_and_others_keep_off_them(resource, fields):
    beside = [PAY, team("open", email="o@example.com"), member("pay-a", apps=["*"])]
    found = problems(*beside, xnamespace("plain", apps=["*"]), resource)

    assert found == [(str(ref_of(resource)), field) for field in fields]


def test_a_root_app_is_no_team_s_whatever_its_names():
    everything = named_team("pay", names=["*"], suspended=True)
    plan = plan_of(xargoapp("app-of-apps"), everything)

    assert plan.findings == [] and "automated" in spec_of(plan, "Application")["syncPolicy"]


def test_the_teams_root_app_can_sync_no_team_whatever_it_asks_for():
    asked = [{"group": "argosy.dev", "kind": kind} for kind in ("XNamespace", "Team")]

    assert findings_of(plan_of(xargoapp("app-of-apps", clusterResourceWhitelist=asked))) == [
        ("error", "spec.clusterResourceWhitelist[1]")
    ]


def test_of_two_teams_that_hold_nothing_the_older_gets_the_name():
    older, younger = (
        with_metadata(named_team(name, names=[glob]), creationTimestamp=f"202{year}-01-01T00:00:00Z")
        for name, glob, year in (("zeta", "*-eu", 1), ("alpha", "shop-*", 2))
    )
    world = live(older, younger)

    assert findings_of(TEAM.plan(older, world)) == []
    assert findings_of(TEAM.plan(younger, world)) == [("conflict", "spec.names[0]")]
    assert plan_of(member("shop-eu", "alpha"), older, younger).blocked
    assert not plan_of(member("shop-us", "alpha"), older, younger).blocked


def test_the_email_comes_from_the_file_or_the_team_and_is_still_required():
    def email(namespace, *others):
        return annotations_of(made(plan_of(namespace, *others), "Namespace")[0])["argosy.dev/email"]

    assert email(member("pay-a"), PAY) == "pay@example.com"
    assert email(member("pay-a", owner={"team": "pay", "email": "own@example.com"}), PAY) == "own@example.com"
    for others in ([], [team("pay")]):
        assert findings_of(plan_of(member("pay-a"), *others)) == [("conflict", "spec.owner.email")]
    without_email = INSTANCE.plan(instance(owner={"team": "pay"}), Snapshot([PAY]))
    assert findings_of(without_email) == [("error", "spec.owner.email")]


def test_a_group_has_both_its_own_role_and_the_team_s():
    objects = reconciled(PAY, member("pay-a", roles={"pay-dev": "view", "guests": "edit"}))
    project = spec_of(plan_of(xargoapp("pay-a", roles={"pay-dev": "view"}), *objects), "AppProject")

    assert bound(plan_of(objects[1], PAY)) == {"edit": ["guests", "pay-dev"], "view": ["pay-dev"]}
    assert [(role["name"], *role["groups"]) for role in project["roles"]] == [
        ("edit", "pay-dev"),
        ("view", "pay-dev"),
    ]


def test_a_team_gives_no_role_that_the_platform_forbids():
    greedy = named_team("pay", roles={"system:authenticated": "view", "pay-dev": "root"})
    plan = TEAM.plan(greedy, live(greedy))

    assert [severity for severity, _ in findings_of(plan)] == ["error", "error"] and plan.objects == []
    assert bound(plan_of(member("pay-a"), greedy)) == {"edit": ["developers"]}


def test_reading_rights_always_name_what_may_be_read():
    def rights(*objects):
        [role] = made(TEAM.plan(PAY, live(PAY, *objects)), CLUSTER_ROLE.kind)
        return {rule["resources"][0]: rule["resourceNames"] for rule in role["rules"]}

    strangers = [
        member("legacy", "pay"),
        xargoapp("legacy"),
        xargoapp("x", destination={"namespace": "pay-a"}),
    ]
    assert rights() == {"teams": ["pay"]}
    assert rights(member("pay-a"), *strangers) == {"teams": ["pay"], "xnamespaces": ["pay-a"]}


@pytest.mark.parametrize("now", [[], [named_team("pay", budget={"cpu": "lots"})]], ids=["missing", "invalid"])
def test_a_team_that_is_missing_or_invalid_withdraws_nothing_and_lifts_no_suspension(now):
    namespace = member("pay-a", owner={"team": "pay", "email": "a@example.com"})
    for before in (PAY, SUSPENDED):
        _, *objects = reconciled(before, namespace, xargoapp("pay-a"))
        for resource in (namespace, xargoapp("pay-a")):
            plan = plan_of(resource, *objects, *now)

            assert findings_of(plan) == [("waiting", "")]
            assert (plan.objects, plan.edits, plan.remove) == ([], [], [])


def test_suspension_takes_every_role_and_the_invitation_and_stops_syncs():
    namespace = member("pay-a", managedBy="pay-argocd")
    objects = [*reconciled(PAY, namespace), SUSPENDED]
    plan, app = plan_of(namespace, *objects), plan_of(xargoapp("pay-a", roles={"own": "admin"}), *objects)

    assert bound(plan) == {} and "managed-by" not in str(made(plan, "Namespace"))
    assert [finding.reason for finding in (*plan.findings, *app.findings)] == ["TeamSuspended"] * 2
    assert spec_of(app, "AppProject")["roles"] == []
    assert spec_of(app, "AppProject")["syncWindows"][0]["kind"] == "deny"
    assert dig(spec_of(app, "Application"), "syncPolicy", "automated") is None


def test_suspension_reaches_a_namespace_that_the_platform_refuses():
    namespace = member("pay-a", managedBy="pay-argocd", quota={"resources": "large"})
    smaller = rules(sizes={"small": {"cpu": "1", "memory": "1Gi", "pods": 1}})
    plan = plan_of(namespace, *reconciled(PAY, namespace), smaller, SUSPENDED)

    assert [ref.name for ref in plan.remove] == ["argosy-edit"]
    assert plan.edits[0].merge["metadata"]["labels"] == {"argocd.argoproj.io/managed-by": None}


def test_an_app_whose_deletion_hangs_keeps_no_role():
    app = xargoapp("pay-a", deletionPolicy="Delete")
    objects = reconciled(PAY, member("pay-a"), app)
    plan = XARGOAPP.teardown(app | {"status": {"destination": "pay-a"}}, live(*objects, SUSPENDED))

    assert plan.progress and plan.edits[-1].merge == {"spec": {"roles": []}}


def test_a_suspended_team_is_not_ready_before_its_resources_have_followed():
    plan = TEAM.plan(SUSPENDED, live(SUSPENDED, member("pay-a")))

    assert (plan.progress.reason, plan.progress.message) == ("Suspending", "Waiting for XNamespace pay-a")


def test_a_team_without_a_team_gets_no_label_or_mark():
    plan = plan_of(xnamespace("shop"), PAY)

    assert plan.edits == [] and "governed-by" not in str(made(plan, "Namespace"))


def test_a_pause_stops_the_delivery_of_a_namespace_but_not_the_withdrawal_of_its_roles():
    namespace = member("pay-a", clusters={})
    beside = [platform(), registered("eu"), named_team("pay", clusters={})]
    delivered = XNAMESPACE.plan(namespace, Snapshot([*beside, namespace])).objects
    world = [*beside, namespace, *(stamped_child(child, ref_of(namespace)) for child in delivered)]
    plan = XNAMESPACE.while_paused(namespace, live(*world, named_team("pay", clusters={}, roles={})))

    [roles] = made(plan, "Application")
    assert [subject["name"] for subject in objects_in(roles)[0]["subjects"]] == ["developers"]
    assert [edit.ref.name.partition(".")[0] for edit in plan.edits] == ["ns"]
