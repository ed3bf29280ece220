import json

import pytest

from argosy.argocd.repository_secret import repository_secret
from argosy.core.apikinds import APP_PROJECT, APPLICATION, NAMESPACE, RESOURCE_QUOTA, ROLE_BINDING
from argosy.core.merging import deep_merge
from argosy.core.objects import ref_of
from argosy.fleet.components.application_set import ASSIGNMENT
from argosy.migrate.importing.importer import MigrationError
from argosy.migrate.importing.tenants import import_teams, replaced_by
from argosy.offline.evaluation import evaluate_objects
from tests.migrate.outcome import settings
from tests.support.sources import EVERY_FIELD

GIT = {"repoURL": "https://git.example.com/shop.git", "path": "deploy", "targetRevision": "main"}
SHOP = NAMESPACE.new(
    "shop",
    labels={"team": "payments", "app.kubernetes.io/instance": "root"},
    annotations={"example.com/contact": "payments@example.com"},
)


def app(name="shop", holds=(), **spec):
    destination = {"server": "https://kubernetes.default.svc", "namespace": "shop"}
    fields = {
        "project": "default",
        "destination": destination,
        **({} if "sources" in spec else {"source": GIT}),
    }
    return APPLICATION.new(name, "argocd", spec=fields | spec, status={"resources": list(holds)})


def project(name="old", labels=None, **spec):
    anywhere = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    return APP_PROJECT.new(name, "argocd", labels=labels, spec=anywhere | spec)


def binding(name, role, *subjects):
    subjects = [dict(zip(("kind", "name"), each.split("/"), strict=True)) for each in subjects]
    return ROLE_BINDING.new(name, "shop", roleRef={"kind": "ClusterRole", "name": role}, subjects=subjects)


def quota(hard):
    return RESOURCE_QUOTA.new("compute", "shop", spec={"hard": hard})


def lost(teams):
    return {note.key: note.text for note in teams.notes if note.lost}


def made(teams):
    evaluation = evaluate_objects(teams.files["shop"])
    assert not evaluation.failed
    return [owned.child.obj for owned in evaluation.settling.children.values()]


def test_a_namespace_brings_its_owner_roles_quota_and_apps():
    hard = {"requests.cpu": "4", "memory": "8Gi", "pods": "50"}
    old = [binding("devs", "edit", "Group/devs"), quota(hard)]

    teams = import_teams([SHOP, NAMESPACE.new("kube-system"), NAMESPACE.new("argocd"), app("cache"), *old])

    assert list(teams.files) == ["shop"]
    assert teams.files["shop"][0]["metadata"]["labels"] == {"team": "payments"}
    assert teams.files["shop"][0]["spec"] == {
        "owner": {"team": "payments", "email": "payments@example.com"},
        "roles": {"devs": "edit"},
        "quota": {"cpu": "4", "memory": "8Gi", "pods": 50},
        "apps": ["cache"],
    }
    assert list(replaced_by(made(teams), old)) == list(map(ref_of, old))


def test_what_a_team_file_cannot_say_is_listed_and_stays():
    old = [
        binding("mixed", "view", "Group/auditors", "User/ada"),
        binding("custom", "deployer", "Group/ci"),
        binding("everyone", "view", "Group/system:authenticated"),
        quota({"cpu": "2", "limits.memory": "8Gi"}),
    ]

    teams = import_teams([SHOP, *old])

    assert set(lost(teams)) == {
        "RoleBinding shop/mixed User ada",
        "RoleBinding shop/custom Group ci",
        "RoleBinding shop/everyone Group system:authenticated",
        "ResourceQuota shop/compute limits.memory",
    }
    assert teams.files["shop"][0]["spec"]["quota"] == {"cpu": "2", "resources": "large"}
    assert list(replaced_by(made(teams), old)) == []


CHART = {"repoURL": "https://charts.example.com", "chart": "redis", "targetRevision": "1.10"}


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"syncPolicy": {"automated": {}}},
        {"syncPolicy": {"automated": {"prune": True}, "syncOptions": ["ServerSideApply=true"]}},
        {"syncPolicy": {"automated": {"prune": True, "selfHeal": True}, "retry": {"limit": 2}}},
        {"ignoreDifferences": [{"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/replicas"]}]},
        {"source": GIT | {"kustomize": {"images": ["app:1"]}}},
        {"source": GIT | {"plugin": {}}},
        {"source": GIT | {"repoURL": "https://acme@dev.azure.com/acme/shop/_git/deploy"}},
        *({"source": source} for name, source in EVERY_FIELD.items() if name != "helm-text"),
        {"source": CHART | {"helm": {"releaseName": "a", "valuesObject": {"b": 1}, "skipCrds": True}}},
        {
            "sources": [
                CHART | {"helm": {"valueFiles": ["$config/values.yaml"]}},
                {"repoURL": GIT["repoURL"], "targetRevision": "main", "ref": "config"},
            ]
        },
    ],
)
def test_an_application_keeps_its_name_sources_and_sync_policy(spec):
    before = app(**spec)

    (after,) = (obj for obj in made(import_teams([SHOP, before])) if obj["kind"] == "Application")

    assert ref_of(after) == ref_of(before)
    assert after["spec"] == before["spec"] | {"project": "shop"}


def test_a_chart_that_its_oci_url_names_is_not_looked_for_below_that_url():
    native = CHART | {"repoURL": "oci://registry.example.com/charts/redis", "path": "."}

    (after,) = (obj for obj in made(import_teams([SHOP, app(source=native)])) if obj["kind"] == "Application")

    assert after["spec"]["source"] == {key: native[key] for key in ("repoURL", "targetRevision", "path")}


def test_helm_values_in_text_become_a_map():
    teams = import_teams([SHOP, app(source=CHART | {"helm": {"values": "replicas: 2\n"}})])

    assert teams.files["shop"][1]["spec"]["source"]["values"] == {"replicas": 2}


@pytest.mark.parametrize(
    ("application", "expected"),
    [
        (app(destination={"name": "eu-1", "namespace": "shop"}), "another cluster"),
        (app(destination={"name": "in-cluster", "namespace": "argocd"}), "not among the teams'"),
        (app(holds=[{"kind": "ClusterRole", "name": "a"}]), "ClusterRole a, which is outside shop"),
        (
            app(holds=[{"kind": kind, "name": "a", "namespace": "shop"} for kind in ("LimitRange", "Pod")]),
            "deniedKinds",
        ),
        (app(source=GIT | {"helm": {"newOption": True}}), "newOption: is not a known field"),
        (app(source=CHART | {"helm": {"valuesObject": {"password": "hunter2"}}}), "hold a secret"),
        (app(source=GIT | {"repoURL": "https://hunter2@dev.azure.com/acme/shop"}), "hold a secret"),
        (app(syncPolicy={"automated": {"allowEmpty": True}}), "allowEmpty"),
        (
            deep_merge(app(), {"metadata": {"ownerReferences": [{"kind": "ApplicationSet", "name": "a"}]}}),
            "makes it",
        ),
    ],
)
def test_an_application_that_would_change_is_left_whole(application, expected):
    teams = import_teams([SHOP, application])

    assert expected in lost(teams)["Application shop"]
    assert [obj["kind"] for obj in teams.files["shop"]] == ["XNamespace"]


def test_a_project_that_others_stay_in_is_not_taken():
    remote = app("remote", project="shop", destination={"name": "eu-1", "namespace": "shop"})

    assert "remote stays in it" in lost(import_teams([SHOP, app(), remote]))["Application shop"]


def test_a_group_gets_no_right_that_its_project_did_not_give():
    def role(group, *rules):
        return {"groups": [group], "policies": [f"p, proj:old:a, applications, {rule}" for rule in rules]}

    roles = [
        role("owners", "*, old/*, allow"),
        role("syncers", "get, old/*, allow", "sync, old/*, allow"),
        role("others", "*, old/other, allow"),
    ]

    teams = import_teams([SHOP, app(project="old"), project(roles=roles)])

    assert teams.files["shop"][1]["spec"]["roles"] == {"owners": "admin", "syncers": "view"}
    assert lost(teams)["Application shop group syncers"].endswith("sync, and gets only the role view")


HERE = "https://kubernetes.default.svc"
FREEZE = {"kind": "deny", "schedule": "* * * * *", "duration": "1h"}
SECRETS = [{"group": "", "kind": "Secret"}]
CI = {"name": "ci", "policies": ["p, proj:old:ci, applications, sync, old/*, allow"]}


def shared(selector, **spec):
    text = json.dumps([{"projectName": "shared", "labelSelector": selector}])
    return [settings(globalProjects=text), APP_PROJECT.new("shared", "argocd", spec=spec)]


def policy(*lines, **more):
    return settings("argocd-rbac-cm", **{"policy.freeze.csv": "\n".join(lines), **more})


def credentials(scope):
    return repository_secret(scope, "argocd", "repository", {"url": GIT["repoURL"], "project": scope})


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([], "does not exist"),
        ([project(syncWindows=[FREEZE | {"applications": ["{cart,sh?p}"]}])], "deny window"),
        (
            [project(syncWindows=[FREEZE | {"namespaces": ["[r-t]hop"], "applications": ["a"]}])],
            "deny window",
        ),
        ([project(syncWindows=[FREEZE | {"kind": "allow", "clusters": ["in-cluster"]}])], "allow window"),
        ([project(namespaceResourceBlacklist=SECRETS)], "denies Secret"),
        ([project(namespaceResourceWhitelist=SECRETS)], "namespaceResourceWhitelist"),
        ([project(namespaceResourceWhitelist=[])], "namespaceResourceWhitelist"),
        ([project(signatureKeys=[{"keyID": "4AEE18F83AFDEB23"}])], "signatureKeys"),
        ([project(sourceIntegrity={"git": {}})], "sourceIntegrity"),
        ([project(permitOnlyProjectScopedClusters=True)], "permitOnlyProjectScopedClusters"),
        ([project(destinationServiceAccounts=[{"server": "*"}])], "destinationServiceAccounts"),
        ([project(ofALaterRelease={})], "ofALaterRelease"),
        ([project(sourceRepos=["https://*"])], "sourceRepos"),
        ([project(sourceRepos=["*", "!https://git.example.com/*"])], "sourceRepos"),
        ([project(destinations=[{"name": "eu-1", "namespace": "*"}])], "destinations"),
        ([project(destinations=[{"server": "*", "namespace": n} for n in ("*", "!shop")])], "destinations"),
        ([project(roles=[CI | {"jwtTokens": [{"iat": 1}]}])], "tokens of its role ci"),
        ([project(roles=[CI]) | {"status": {"jwtTokensByRole": {"ci": {"items": [{"iat": 1}]}}}}], "tokens"),
        ([project(roles=[{"name": "a", "policies": ["p, proj:old:a, exec, *, old/s*, deny"]}])], "denies"),
        ([project(), policy("p, role:dev, applications, sync, old/*, deny")], "denies role:dev sync"),
        (
            [project(), policy("p, dev, .*, sync, old/.+, deny", **{"policy.matchMode": "regex"})],
            "denies dev",
        ),
        ([project(), credentials("old")], "credentials"),
        (
            [
                project(labels={"stage": "prod"}),
                *shared({"matchLabels": {"stage": "prod"}}, syncWindows=[FREEZE | {"applications": ["*"]}]),
            ],
            "deny window",
        ),
        ([project(), *shared({}, syncWindows=[FREEZE | {"clusters": ["in-cluster"]}])], "deny window"),
        (
            [
                project(syncWindows=[FREEZE | {"applications": ["*"]}]),
                *shared({}, syncWindows=[FREEZE | {"namespaces": ["shop"], "manualSync": True}]),
            ],
            "with `namespaces: [shop]`",
        ),
        ([project(), *shared({}, namespaceResourceWhitelist=SECRETS)], "namespaceResourceWhitelist"),
        (
            [project(clusterResourceBlacklist=SECRETS), *shared({}, clusterResourceWhitelist=SECRETS)],
            "denies",
        ),
        ([project(), project("shop", roles=[CI | {"jwtTokens": [{"iat": 1}]}])], "has roles with tokens"),
        ([project(), project("shop", sourceNamespaces=["shop"])], "serves other namespaces"),
        ([project(), project("shop", signatureKeys=[{"keyID": "A"}])], "has signatureKeys"),
        ([project(), settings(globalProjects="[{projectName: shop}]")], "is a global project"),
    ],
)
def test_an_application_stays_where_a_protection_would_lapse(objects, expected):
    teams = import_teams([SHOP, app(project="old"), *objects])

    assert expected in lost(teams)["Application shop"]
    assert [obj["kind"] for obj in teams.files["shop"]] == ["XNamespace"]


@pytest.mark.parametrize(
    "objects",
    [
        [
            project(
                sourceRepos=["https://git.example.com/*"], destinations=[{"server": HERE, "namespace": "s*"}]
            )
        ],
        [project(syncWindows=[FREEZE | {"applications": ["cart"]}], signatureKeys=[], description="Old")],
        [project(syncWindows=[FREEZE | {"applications": ["*"], "namespaces": ["a"], "andOperator": True}])],
        [project(), *shared({}, syncWindows=[FREEZE | {"applications": ["*"]}])],
        [
            project(syncWindows=[FREEZE | {"applications": ["*"], "description": "Nightly"}]),
            *shared({}, syncWindows=[FREEZE | {"namespaces": ["shop"]}]),
        ],
        [project(namespaceResourceBlacklist=[{"group": "rbac.authorization.k8s.io", "kind": "Role"}])],
        [project(namespaceResourceBlacklist=SECRETS), *shared({}, namespaceResourceBlacklist=SECRETS)],
        [project(clusterResourceBlacklist=SECRETS, namespaceResourceWhitelist=[{"group": "*", "kind": "*"}])],
        [project(), policy(*(f"p, dev, applications, sync, {on}, deny" for on in ("old/*", "shop/shop")))],
        [project(), credentials("old"), credentials("shop")],
    ],
)
def test_an_application_moves_where_its_protections_go_along(objects):
    teams = import_teams([SHOP, app(project="old"), *objects])

    assert lost(teams) == {}
    assert [obj["kind"] for obj in teams.files["shop"]] == ["XNamespace", "XArgoApp"]


def test_an_application_that_stays_keeps_its_project_from_being_taken():
    frozen = project("shop", syncWindows=[FREEZE | {"applications": ["cart"]}])
    apps = [app("cart", project="shop"), app(project="web"), app("web")]

    assert "window" in lost(import_teams([SHOP, frozen, project("web"), *apps]))["Application cart"]
    assert "shop stays in it" in lost(import_teams([SHOP, frozen, project("web"), *apps]))["Application web"]


def test_what_only_watches_is_named_and_holds_no_app_back():
    key = "notifications.argoproj.io/subscribe.on-sync-failed.slack"
    old = deep_merge(project(orphanedResources={}), {"metadata": {"annotations": {key: "shop"}}})

    teams = import_teams([SHOP, app(project="old"), old])

    assert set(lost(teams)) == {f"Application shop project's {each}" for each in ("orphanedResources", key)}


def test_apps_that_were_not_asked_for_draw_no_note():
    others = [app("blog", destination={"server": HERE, "namespace": "blog"})]
    others.append(app("remote", destination={"name": "eu-1", "namespace": "shop"}))
    of_a_component = deep_merge(app("mesh"), {"metadata": {"annotations": {ASSIGNMENT: "1"}}})
    of_a_component["metadata"]["ownerReferences"] = [{"kind": "ApplicationSet", "name": "mesh"}]

    assert set(lost(import_teams([SHOP, *others, of_a_component]))) == {
        "Application blog",
        "Application remote",
    }
    assert lost(import_teams([SHOP, *others], only_some=True)) == {}


def test_global_projects_that_cannot_be_read_stop_the_import():
    with pytest.raises(MigrationError, match="globalProjects in argocd-cm cannot be read"):
        import_teams([SHOP, app(), settings(globalProjects="projectName: a")])
