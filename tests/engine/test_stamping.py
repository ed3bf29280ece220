from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind
from argosy.core.plan import Child
from argosy.core.stamping import stamped_child

OWNER = ApiKind(API_VERSION, "Repository").ref("shop", "argocd")


def marks_of(api_kind, data):
    return stamped_child(Child(api_kind.new("a", "argocd", data=data)), OWNER)["metadata"]


def test_the_digest_follows_values_but_not_their_order():
    assert marks_of(CONFIG_MAP, {"a": "1", "b": "2"}) == marks_of(CONFIG_MAP, {"b": "2", "a": "1"})
    assert marks_of(CONFIG_MAP, {"a": "1"}) != marks_of(CONFIG_MAP, {"a": "2"})


def test_the_digest_of_a_secret_tells_nothing_of_its_values():
    assert marks_of(SECRET, {"a": "MQ=="}) == marks_of(SECRET, {"a": "Mg=="})
    assert marks_of(SECRET, {"a": "MQ=="}) != marks_of(SECRET, {"b": "MQ=="})
