"""The Platform's labels, egress rules and further names in a quota."""

import pytest

from argosy.core.objects import labels_of
from argosy.platform.kinds import PLATFORM
from tests.support.instances import instance
from tests.support.teams import xnamespace
from tests.support.tenancy import findings_of, live, made, plan_of, rules, spec_of, with_metadata

ENFORCE = "pod-security.kubernetes.io/enforce"
MAX_HARD = rules(maxHard={"services.loadbalancers": 2, "limits.memory": "8Gi"})


def in_namespace(name):
    return {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}}


def limited(*egress, **network):
    return xnamespace("shop", networkPolicies={"egress": list(egress), **network})


def refusal(platform):
    [finding] = PLATFORM.plan(platform, live(platform)).findings
    assert finding.blocks
    return str(finding)


def test_the_platform_s_labels_win_and_the_team_is_told():
    team = with_metadata(xnamespace("shop"), labels={"tier": "gold", "site": "eu"})
    plan = plan_of(team, rules(namespaceLabels={ENFORCE: "restricted", "tier": "apps", "site": "eu"}))

    [namespace] = made(plan, "Namespace")
    assert labels_of(namespace).items() >= {ENFORCE: "restricted", "tier": "apps", "site": "eu"}.items()
    assert findings_of(plan) == [("warning", "metadata.labels.tier")]


def test_a_team_cannot_complete_the_platform_s_labels_to_those_of_a_router():
    routers = [{"matchLabels": {"zone": "inside", "role": "router"}}]
    platform = rules(namespaceLabels={"zone": "inside"}, allowIngressFrom=routers)
    team = with_metadata(xnamespace("shop"), labels={"role": "router"})

    assert findings_of(plan_of(team, platform)) == [("error", "metadata.labels.role")]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ({ENFORCE: "Restricted"}, "write privileged, baseline or restricted"),
        ({f"{ENFORCE}-version": "1.30"}, "like v1.30"),
        ({f"{ENFORCE}d": "baseline"}, f'did you mean "{ENFORCE}"'),
        ({"argosy.dev/team": "all"}, "remove it"),
        ({"argocd.argoproj.io/managed-by": "shop"}, "remove it"),
    ],
)
def test_a_label_that_would_stall_or_open_every_namespace_is_refused(labels, words):
    assert words in refusal(rules(namespaceLabels=labels))


def test_egress_is_open_until_a_team_limits_it():
    spec = spec_of(plan_of(xnamespace("shop"), rules(allowEgressTo=[{"namespace": "a"}])), "NetworkPolicy")

    assert spec["policyTypes"] == ["Ingress"] and "egress" not in spec


def test_limited_egress_reaches_dns_its_own_pods_the_platform_s_list_and_the_team_s():
    team = limited(
        {"namespace": "ledger", "podSelector": {"matchLabels": {"app": "api"}}},
        {"cidr": "203.0.113.7/24", "except": ["203.0.113.128/25"], "ports": [443]},
        {"cidr": "2001:db8::/32", "protocol": "UDP"},
    )
    spec = spec_of(plan_of(team, rules(allowEgressTo=[{"namespace": "monitoring"}])), "NetworkPolicy")

    dns, _, *others = spec["egress"]
    assert spec["policyTypes"] == ["Ingress", "Egress"]
    assert dns == {"ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}]}
    assert others == [
        {"to": [{"podSelector": {}}]},
        {"to": [in_namespace("monitoring")]},
        {"to": [in_namespace("ledger") | {"podSelector": {"matchLabels": {"app": "api"}}}]},
        {
            "to": [{"ipBlock": {"cidr": "203.0.113.0/24", "except": ["203.0.113.128/25"]}}],
            "ports": [{"port": 443, "protocol": "TCP"}],
        },
        {"to": [{"ipBlock": {"cidr": "2001:db8::/32"}}], "ports": [{"protocol": "UDP"}]},
    ]


def test_an_empty_list_leaves_only_dns():
    egress = spec_of(plan_of(limited(allowAllInsideNamespace=False)), "NetworkPolicy")["egress"]

    assert {port["port"] for rule in egress for port in rule["ports"]} == {53, 5353}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({}, "names no destination"),
        ({"ports": [443]}, "names no destination"),
        ({"namespace": "a", "cidr": "10.0.0.0/8"}, "an entry of its own"),
        ({"cidr": "example.com"}, "not a range of addresses"),
        ({"cidr": "10.0.0.0/8", "podSelector": {}}, "selects within a namespace"),
        ({"cidr": "10.0.0.0/8", "except": ["10.0.0.0/8"]}, "not a part of its cidr"),
        ({"cidr": "0.0.0.0/0", "except": ["::/8"]}, "not a part of its cidr"),
        ({"namespace": "a", "except": ["10.0.0.0/8"]}, "not a part of its cidr"),
        ({"namespace": "a", "ports": [70000]}, "65535"),
    ],
)
def test_a_rule_that_says_something_else_than_it_seems_is_refused(rule, words):
    [finding] = plan_of(limited(rule)).findings

    assert finding.blocks and words in str(finding)


def test_a_team_is_warned_before_it_cuts_its_own_argocd_off():
    argocd = instance("shop")

    assert findings_of(plan_of(limited(), argocd)) == [("warning", "spec.networkPolicies.egress")]
    assert findings_of(plan_of(limited({"cidr": "10.0.0.1/32"}), argocd)) == []
    assert findings_of(plan_of(limited())) == []


@pytest.mark.parametrize(
    ("asked", "further"),
    [
        ({}, {"services.loadbalancers": "2"}),
        ({"services.loadbalancers": 0}, {"services.loadbalancers": "0"}),
        ({"limits.memory": "1Gi"}, {"services.loadbalancers": "2", "limits.memory": "1Gi"}),
    ],
)
def test_saying_nothing_is_no_way_past_max_hard(asked, further):
    sized = spec_of(plan_of(xnamespace("shop")), "ResourceQuota")["hard"]
    plan = plan_of(xnamespace("shop", quota={"hard": asked}), MAX_HARD)

    assert spec_of(plan, "ResourceQuota")["hard"] == sized | further


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"services.loadbalancers": 3}, "ask for at most 2"),
        ({"secrets": 3}, "not among the Platform's tenancy.maxHard"),
        ({"services.nodeports": 3}, "have the platform team add it"),
        ({"services.loadbalancer": 1}, 'did you mean "services.loadbalancers"'),
        ({"services.loadbalancers": "500m"}, "write a whole number"),
        ({"requests.cpu": 1000}, "sets it with quota.cpu"),
        ({"memory": "1Ti"}, "sets it with quota.memory"),
    ],
)
def test_a_quota_beyond_max_hard_is_refused(asked, words):
    [finding] = plan_of(xnamespace("shop", quota={"hard": asked}), MAX_HARD).findings

    assert finding.blocks and words in str(finding)
