"""How plans act on each other, shown with a kind whose spec is its plan."""

import pytest

from argosy.core import marks
from argosy.core.apikinds import CONFIG_MAP, DEPLOYMENT, SECRET
from argosy.core.kind import Catalog, Fold, Kind
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj, dig, encode_data, labels_of, ref_of
from argosy.core.plan import Child, Patch, Plan
from argosy.offline.evaluation import evaluate_objects
from argosy.offline.rendering import as_yaml, objects_of


class MakerSpec(Model):
    makes: list[Obj] = []
    patches: list[Obj] = []
    if_absent: bool = False
    waits_for_settings: bool = False
    copies_secret: bool = False
    breeds: bool = False


class Maker(Resource):
    spec: MakerSpec


MAKER = Maker.api_kind()
SETTINGS = CONFIG_MAP.new("settings", "a")


def plan_maker(maker, world):
    spec, objects = maker.spec, list(maker.spec.makes)
    if spec.waits_for_settings and dig(world.get(ref_of(SETTINGS)), "data"):
        objects.append(DEPLOYMENT.new("server", "a"))
    if spec.copies_secret:
        objects.append(SECRET.new("copy", "a", data=world.get(SECRET.ref("original", "a"))["data"]))
    if spec.breeds:
        objects.append(MAKER.new(f"{maker.name}x", "a", spec={"breeds": True}))
    return Plan([Child(obj, if_absent=spec.if_absent) for obj in objects], [*map(Patch, spec.patches)])


def plan_fold(namespace, world):
    names = [maker.name for maker in world.resources(Maker, namespace) if maker.spec.waits_for_settings]
    return Plan(patches=[Patch(SETTINGS | {"data": dict.fromkeys(names, "on")})] if names else [])


CATALOG = Catalog((Kind(Maker, "makers", True, plan_maker),), (Fold("settings", (MAKER,), plan_fold),))


def maker(name, namespace="a", **spec):
    return MAKER.new(name, namespace, spec=spec)


def evaluated(*objects):
    return evaluate_objects(objects, catalog=CATALOG)


def problems(*objects):
    return [str(problem).removeprefix("<objects>:") for problem in evaluated(*objects).problems]


def rendered(*objects):
    evaluation = evaluated(*objects)
    assert evaluation.problems == []
    return {str(ref_of(obj)): obj for obj in objects_of(evaluation.settling)}


def test_a_child_bears_its_owners_label():
    (child,) = rendered(maker("one", makes=[SETTINGS])).values()
    assert labels_of(child) == {marks.OWNER_LABEL: marks.owner_id(MAKER.ref("one", "a"))}


def test_a_resource_without_a_namespace_gets_the_default():
    assert list(evaluated(maker("one", None)).intake.resources) == [MAKER.ref("one", "default")]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_claims_on_one_object_the_same_one_loses_in_any_order(order):
    (problem,) = problems(*[maker("one", makes=[SETTINGS]), maker("two", makes=[SETTINGS])][::order])
    assert "error: ConfigMap a/settings is also made by Maker a/one" in problem


def test_many_may_ask_for_an_object_if_it_is_absent():
    makers = [maker(name, makes=[SETTINGS], ifAbsent=True) for name in ("one", "two")]
    assert list(rendered(*makers)) == ["ConfigMap a/settings"]


def test_an_object_in_the_files_is_taken_only_if_it_is_handed_over():
    claim = maker("one", makes=[SETTINGS])
    assert "makes ConfigMap a/settings, which is in the files already" in problems(claim, SETTINGS)[0]
    assert problems(claim, CONFIG_MAP.new("settings", "a", annotations={marks.ADOPT: "true"})) == []


def test_what_a_fold_writes_is_shown_and_lets_its_readers_go_on():
    objects = rendered(maker("one", makes=[SETTINGS], waitsForSettings=True))
    assert list(objects) == ["ConfigMap a/settings", "Deployment a/server"]
    assert objects["ConfigMap a/settings"]["data"] == {"one": "on"}


def test_fields_on_someone_elses_object_are_shown_alone():
    evaluation = evaluated(maker("one", waitsForSettings=True), SETTINGS | {"data": {"theirs": "stays"}})
    assert objects_of(evaluation.settling)[-1]["data"] == {"one": "on"}
    assert "# Someone else's object" in as_yaml(evaluation.settling)


def test_a_sidecar_joins_the_containers():
    def server(container):
        return DEPLOYMENT.new("server", "a", spec={"containers": [{"name": container}]})

    objects = rendered(maker("one", makes=[server("main")]), maker("two", patches=[server("sidecar")]))
    assert objects["Deployment a/server"]["spec"]["containers"] == [{"name": "main"}, {"name": "sidecar"}]


def test_a_made_resource_is_planned_and_its_mistake_is_shown_where_it_came_from():
    assert "ConfigMap a/settings" in rendered(maker("one", makes=[maker("inner", makes=[SETTINGS])]))
    assert problems(SETTINGS, maker("one", makes=[maker("inner", maks=[])])) == [
        '2: error: in Maker a/inner, which it makes: spec.maks: is not a known field; did you mean "makes"?'
    ]


def test_endless_making_is_refused():
    (problem,) = problems(maker("x", breeds=True))
    assert "more than 10 levels deep" in problem


def test_no_value_of_a_secret_is_rendered():
    original = SECRET.new("original", "a", stringData={"password": "hunter2"})
    settling = evaluated(maker("one", copiesSecret=True), original).settling
    assert settling.world.get(SECRET.ref("copy", "a"))["data"] == encode_data({"password": "hunter2"})
    assert [obj["data"] for obj in objects_of(settling)] == [{"password": "(hidden)"}]
    assert "password: (hidden)" in as_yaml(settling)


def test_a_planner_that_crashes_fails_only_its_own_resource():
    evaluation = evaluated(maker("one", copiesSecret=True), maker("two", makes=[SETTINGS]))
    assert [(problem.line, problem.finding.reason) for problem in evaluation.problems] == [
        (1, "InternalError")
    ]
    assert len(objects_of(evaluation.settling)) == 1
