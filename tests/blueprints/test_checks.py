from functools import reduce

import pytest

from argosy.core.apikinds import CONFIG_MAP, CRD, NAMESPACE
from argosy.core.findings import Severity
from argosy.core.objects import ApiKind
from argosy.core.world import Mode
from tests.blueprints.builders import BLUEPRINT, card, defining, edited, in_force, messages, plan

TEXT = {"type": "string"}
PORT = {"type": "object", "properties": {"number": {"type": "integer"}}}
SCHEMA = {
    "type": "object",
    "properties": {
        "team": TEXT,
        "ratio": {"type": "number"},
        "odd-name": TEXT,
        "port": PORT,
        "ports": {"type": "array", "items": PORT},
        "byName": {"type": "object", "additionalProperties": PORT},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    },
}
LOOPS = {"item": "${spec.ports}", "pair": "${spec.?byName}", "a": "${[item]}"}


def errors(blueprint, *others, **options):
    findings = plan(blueprint, *others, **options).findings
    return [str(finding) for finding in findings if finding.severity is Severity.ERROR]


def using(expression):
    return defining(card(data={"k": "${" + expression + "}"}, forEach=LOOPS), schema=SCHEMA)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("spec.taem", 'spec has no field "taem"; did you mean "team"?'),
        ("has(spec.taem)", 'spec has no field "taem"'),
        ("spec.?port.?nmber.orValue(1)", 'spec.port has no field "nmber"; did you mean "number"?'),
        ("spec['taem']", 'spec has no field "taem"'),
        ("spec.ports[0].name", 'spec.ports[] has no field "name"; it has number'),
        ("spec.ports.map(p, p.name)", 'spec.ports[] has no field "name"'),
        ("spec.byName['a-b'].name", 'spec.byName[] has no field "name"'),
        ("item.name", 'spec.ports[] has no field "name"'),
        ("a.name", 'spec.ports[] has no field "name"'),
        ("pair.value.name", 'spec.byName[] has no field "name"'),
        ("metadata.nmae", 'metadata has no field "nmae"; did you mean "name"?'),
        ("spec.team.name", "cannot be the operand of a select"),
        ("spec.team + item.number", "no matching overload for '_+_' applied to '(string, int)'"),
        ("iten.number", "undeclared reference to 'iten.number'; did you mean \"item\"?"),
        ("HOME", "$${ is a literal ${"),
        ("self.status", "undeclared reference to 'self.status'"),
        ("spec.team +", "does not compile: Syntax error"),
        ("(" * 100 + "1" + ")" * 100, "recursion limit exceeded"),
    ],
)
def test_a_wrong_expression_is_found_without_any_instance(expression, expected):
    (message,) = errors(using(expression))

    assert message.startswith("spec.resources[0].template.data.k: ")
    assert expected in message


@pytest.mark.parametrize(
    "expression",
    [
        "spec.free.anything.at.all",
        "spec['odd-name']",
        "spec.byName.anyKey.number",
        "spec.?port.orValue({})",
        "has(spec.port) ? spec.port.number : 'auto'",
        "spec.team == null",
        "'team' in spec",
        "spec.ratio * 2.0",
        "pair.key + '-' + string(pair.value.number)",
        "pair.key.upperAscii()",
        "metadata.labels['example.com/x']",
    ],
)
def test_what_would_work_is_not_refused(expression):
    assert errors(using(expression)) == []


def field(**schema):
    return defining(schema={"type": "object", "properties": {"f": schema}})


def rule(text):
    return field(type="string", **{"x-kubernetes-validations": [{"rule": text}]})


def of_group(group):
    return BLUEPRINT.new("b", spec={"defines": {"group": group, "kind": "Thing"}})


@pytest.mark.parametrize(
    ("blueprint", "expected"),
    [
        (BLUEPRINT.new("b", spec={}), "needs exactly one of extends and defines"),
        (defining(selector={"matchLabels": {"a": "b"}}), "go only with extends"),
        *((of_group(g), "use a domain of your own") for g in ("argosy.dev", "argoproj.io", "rbac.k8s.io")),
        (of_group("apps"), "is not an API group"),
        (defining(card("${spec.a")), "has a ${ that is never closed"),
        (defining(card(when="spec.enabled")), "when: is not a condition"),
        (defining(card(readyWhen="${1}")), "readyWhen: is not a condition"),
        (defining(card(forEach={"a": "spec.list"})), "forEach.a: is not a list or a map"),
        (defining(card(forEach={"spec": []})), "cannot name a variable"),
        (defining(card(forEach={"a": "${b}", "b": "${a}"})), "its variables use each other"),
        (defining({"template": ApiKind("v1", "${spec.kind}").new("a")}), "kind: must be a literal name"),
        (defining(card(forEach={"a": "${a}"})), "undeclared reference to 'a'"),
        (defining({"template": CONFIG_MAP.new("a") | {"kind": True}}), "kind: must be a literal name"),
        (
            defining({"template": CONFIG_MAP.new("a") | {"metadata": {"name": "a", "lables": {}}}}),
            '"labels"?',
        ),
        (defining({"template": {"apiVersion": "v1", "kind": "Pod"}}), "metadata.name: is required"),
        (defining({"template": NAMESPACE.new("a")}), "is cluster-scoped, but each Widget reaches only"),
        (defining(card(data=reduce(lambda a, _: {"k": a}, range(50), {}))), "nests deeper than 40 levels"),
        (defining(card(data={"k": "a" * 140_000})), "is larger than 128 KiB"),
        (defining(schema=TEXT), "spec.defines.schema.type: must be object"),
        (defining(schema=SCHEMA | {"required": ["taem"]}), 'is not a property; did you mean "team"?'),
        (field(type="string", maxlength=3), 'f.maxlength: is not a known field; did you mean "maxLength"?'),
        (field(type="text"), "f.type: is not an allowed value"),
        (field(description="x"), "f: has no type"),
        (field(type="array"), "is an array without items"),
        (field(type="integer", default="1"), "f.default: must be a whole number"),
        (field(type="string", pattern="(?=a)"), "write it in RE2's syntax"),
        (field(type="string", anyOf=[{"not": {"pattern": "("}}]), "f.anyOf[0].not.pattern: invalid regular"),
        (rule("self >"), "rule: does not compile"),
        (rule("slef == ''"), "undeclared reference to 'slef'"),
    ],
)
def test_a_wrong_blueprint_is_denied(blueprint, expected):
    (message,) = errors(blueprint)

    assert expected in message


def test_a_rule_with_a_function_of_kubernetes_is_left_to_the_api_server():
    (finding,) = plan(rule("isQuantity(self)")).findings

    assert finding.severity is Severity.WARNING
    assert "only the API server can check it" in finding.problem


def link(kind, makes):
    template = ApiKind("example.com/v1", makes).new("a")
    return defining({"template": template}, name=kind.lower(), kind=kind)


def test_a_cycle_is_refused_in_the_blueprint_that_closes_it():
    others = [*in_force(link("A", "B")), *in_force(link("B", "C"))]

    (message,) = errors(link("C", "A"), *others, mode=Mode.LIVE)

    assert "closes a cycle: A makes B makes C makes A" in message
    assert errors(others[0], link("C", "A"), *others[1:], mode=Mode.LIVE) == []
    assert "closes a cycle: A makes A" in errors(link("A", "A"))[0]


def test_a_chain_has_a_limit():
    chain = [link(kind, makes) for kind, makes in zip("ABCDEF", "BCDEFG", strict=True)]

    assert errors(*chain[:5]) == []
    assert "a chain of more than 5 Blueprints" in errors(chain[2], *chain)[0]


@pytest.mark.parametrize("change", [{"kind": "Gadget"}, {"scope": "Cluster"}, {"version": "v2"}])
def test_the_defined_kind_cannot_be_changed(change):
    stored, *made = in_force(defining())
    edit = edited(stored, defines=stored["spec"]["defines"] | change)

    assert "cannot change from example.com/v1 Widget" in errors(edit, *made, mode=Mode.LIVE)[0]


def test_a_foreign_crd_is_not_taken():
    result = plan(defining(), CRD.new("widgets.example.com"), mode=Mode.LIVE)

    assert "exists, and is not this Blueprint's" in messages(result)[0]
    assert result.objects == []


def test_of_two_that_define_one_kind_the_holder_wins_and_else_the_older():
    first, second = defining(name="a"), defining(name="b")
    holder, *made = in_force(second)

    assert messages(plan(first, second)) == []
    assert "Blueprint a defines it too" in messages(plan(second, first))[0]
    assert messages(plan(holder, first, *made, mode=Mode.LIVE)) == []
    assert plan(first, holder, *made, mode=Mode.LIVE).blocked


@pytest.mark.parametrize(
    ("api_version", "kind", "legal"),
    [
        ("acid.zalan.do/v1", "postgresql", True),
        ("v1", "configmap", False),
        ("argosy.dev/v1", "xargoapp", False),
    ],
)
def test_only_another_tools_kind_may_be_in_lower_case(api_version, kind, legal):
    assert (errors(defining({"template": ApiKind(api_version, kind).new("a")})) == []) == legal
