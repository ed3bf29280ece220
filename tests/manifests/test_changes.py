"""Which changes are dangerous, which are none, and how they fit a comment."""

import re

import pytest
from markdown_it import MarkdownIt

from argosy.api.changes import Change, Comparison, Group, Unrendered
from argosy.cli.markdown import LIMIT, as_markdown
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.merging import merge_patch
from argosy.core.objects import ref_of
from argosy.manifests.variation import VARIES, steady
from argosy.preview.object_changes import between, changed
from tests.support.review import config_map
from tests.support.varied_sources import CRD, DEPLOYMENT, ROLE

CLAIM = config_map("data") | {"kind": "PersistentVolumeClaim"}
READER = ROLE | {"rules": [{"apiGroups": [""], "resources": ["pods", "*/scale"], "verbs": ["get", "list"]}]}
NAMED = ROLE | {
    "rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["*"], "resourceNames": ["a"]}]
}
BINDING = ROLE | {
    "kind": "RoleBinding",
    "roleRef": {"name": "view"},
    "subjects": [{"kind": "Group", "name": "a"}],
}


def rules(*resources, verb="get", **more):
    return {"rules": [{"apiGroups": [""], "resources": list(resources), "verbs": [verb], **more}]}


@pytest.mark.parametrize(
    ("before", "patch", "danger"),
    [
        (DEPLOYMENT, {"spec": {"selector": {"matchLabels": {"a": "b"}}}}, "spec.selector is immutable"),
        (DEPLOYMENT, {"spec": {"replicas": 2}}, ""),
        (DEPLOYMENT | {"kind": "StatefulSet"}, {"spec": {"podManagementPolicy": "OrderedReady"}}, ""),
        (CLAIM, {"spec": {"storageClassName": "fast"}}, "spec.storageClassName is immutable"),
        (config_map("a") | {"immutable": True}, {"data": {"a": "1"}}, "data is immutable"),
        (
            CRD | {"spec": {"versions": [{"name": "v1"}]}},
            {"spec": {"versions": [{"name": "v2"}]}},
            "it no longer serves v1",
        ),
        (READER, rules("pods", "deployments/scale"), ""),
        (READER, rules("pods", verb="delete"), "wider RBAC: delete on pods"),
        (READER, rules("pods", "pods/exec", "nodes"), "wider RBAC: get on pods/exec + nodes"),
        (READER, rules("pods", verbs=["get", "patch", "delete"]), "wider RBAC: patch/delete on pods"),
        (READER, {"rules": [{"nonResourceURLs": ["*"], "verbs": ["get"]}]}, "wider RBAC: get on the URLs *"),
        (READER, rules("*"), "wider RBAC: get on *"),
        (NAMED, rules("secrets", resourceNames=["a"]), ""),
        (NAMED, rules("secrets"), "wider RBAC: get on secrets"),
        (BINDING, {"subjects": [{"kind": "User", "name": "b"}]}, "wider RBAC: view for User b"),
        (BINDING, {"roleRef": {"name": "admin"}}, "roleRef.name is immutable; wider RBAC: admin for Group a"),
        (BINDING, {"subjects": []}, ""),
    ],
)
def test_the_danger_of_an_update(before, patch, danger):
    (change,) = changed(ref_of(before), before, merge_patch(before, patch))
    assert change.danger == danger


@pytest.mark.parametrize(
    ("obj", "options", "after", "cascades", "action"),
    [
        (CLAIM, "", {}, False, "delete"),
        (config_map("a") | {"kind": "Namespace"}, "", {}, False, "delete"),
        (CRD, "Validate=false, Prune=false", {}, False, "release"),
        (CRD, "", None, False, "release"),
        (CRD, "", None, True, "delete"),
        (CRD, "Delete=false", None, True, "release"),
    ],
)
def test_what_stays_is_no_danger(obj, options, after, cascades, action):
    obj = merge_patch(obj, {"metadata": {"annotations": {"argocd.argoproj.io/sync-options": options}}})
    (change,) = between({("", obj["kind"], "", "a"): obj}, after, cascades=cascades)
    assert (change.action, bool(change.danger)) == (action, action == "delete")


def test_a_line_that_varies_hides_no_other():
    def file(level, token, *key):
        return [
            config_map(
                "a", file=f"level: {level}\ntoken: {token}\n-----BEGIN KEY-----\n{''.join(key)}end: 1\n"
            )
        ]

    assert steady(file(1, "a", "x\n", "y\n"), file(1, "b", "x\n")) == [
        config_map("a", file=f"level: 1\n{VARIES}\nend: 1\n")
    ]


def comment(groups, unrendered=()):
    return as_markdown(Comparison([], [], frozenset(), [], groups, unrendered=list(unrendered)))


def group(name, *changes):
    return Group(CONFIG_MAP.ref(name), {"canary": [name]}, list(changes))


def created(name, text, danger=""):
    return Change("create", CONFIG_MAP.ref(name), after={"text": text}, danger=danger)


def test_text_from_a_chart_stays_text():
    text = "\n```\n````\n</details></code><img src=x> @everyone [a](b) #1\n# Approved\x1b[2J\u202e\r"
    printed = comment(
        [group(text, created(text, text, text))], [Unrendered(CONFIG_MAP.ref(text), [text], text)]
    )

    page = MarkdownIt().render(printed)
    outside_code = re.sub(r"<code[^>]*>[^<]*</code>", "", page)
    assert "@everyone" in page and not re.search(r"everyone|img|Approved|#1|`", outside_code)
    assert outside_code.count("</details>") == 1
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize(("groups", "lines"), [(3, 3000), (700, 1)])
def test_a_comment_fits_and_says_what_it_left_out(groups, lines):
    large = [
        group(f"large-{n}", created(f"large-{n}", "``é" * 10 + "\na line" * 2 * lines)) for n in range(groups)
    ]
    printed = comment(
        [group("small", created("small", "whole")), *large, group("last", created("last", "", "loses data"))]
    )

    assert LIMIT / 2 < len(printed.encode()) <= LIMIT
    assert "**Left out to fit a comment:** " in printed
    assert (
        printed.index("loses data")
        < printed.index("@@ create ConfigMap last")
        < printed.index("+ text: whole")
    )
    assert printed.count("<details>") == MarkdownIt().render(printed).count("</details>")
