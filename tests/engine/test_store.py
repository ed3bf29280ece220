"""The watch and the answers to requests arrive in any order. The store must end at the latest state."""

import pytest

from argosy.core.apikinds import APPLICATION, ROLE, SECRET
from argosy.core.kind import View
from argosy.core.marks import OWNER_LABEL
from argosy.core.selectors import Selector
from argosy.engine.cache.reads import Lookup, OwnedBy, Query
from argosy.engine.cache.store import Store

REF = ROLE.ref("a", "team")


def stored(version, api_kind=ROLE, labels=None, **fields):
    obj = api_kind.new("a", "team", labels={OWNER_LABEL: "1"} if labels is None else labels, **fields)
    obj["metadata"] |= {"uid": "u", "resourceVersion": str(version)}
    return obj


@pytest.fixture
def changes():
    return []


@pytest.fixture
def store(changes):
    return Store(ROLE, None, changes.extend)


def test_a_lagging_watch_does_not_undo_a_write(store):
    with store.request() as learn:
        learn(REF, stored(9))
    store.observe(stored(7), deleted=True)
    store.observe(stored(8), deleted=False)
    assert store.entries[REF].version == 9


def test_a_late_answer_does_not_bring_back_what_was_deleted(store):
    with store.request() as learn:
        store.observe(stored(9), deleted=True)
        learn(REF, stored(8))
    assert store.entries == {}


def test_an_index_follows_secrets_as_they_are_fetched_and_forgotten():
    store, query = Store(SECRET, None, lambda _: None), Query(SECRET, "team", Selector.of({"a": "b"}))
    lookup = Lookup(SECRET, lambda obj: obj["data"], ("team", "key"))
    secret = stored(5, SECRET, {"a": "b"}, data={"key": ""})
    store.ask(query)
    store.observe(secret, deleted=False)
    assert store.look_up(lookup) == []
    with store.request() as learn:
        learn(SECRET.ref("a", "team"), secret)
    assert [entry.version for entry in store.look_up(lookup)] == [5]
    store.forget(query)
    assert store.look_up(lookup) == []


def test_a_late_not_found_does_not_hide_what_was_created(store):
    with store.request() as learn:
        store.observe(stored(9), deleted=False)
        learn(REF, None)
    assert REF in store.entries


def test_a_new_listing_drops_what_went_in_the_gap_and_tells_its_owner(store, changes):
    store.observe(stored(5), deleted=False)
    changes.clear()
    store.replace({}, dict(store.entries), 9)
    assert store.entries == {}
    assert OwnedBy("1") in changes


@pytest.mark.parametrize(
    ("change", "owner_is_told"),
    [
        ({"status": {"used": 2}}, False),
        ({"status": {"used": 2}, "rules": ["edited"]}, True),
        ({"labels": {OWNER_LABEL: "1", "added": "x"}}, True),
        ({"labels": {OWNER_LABEL: "2"}}, True),
    ],
)
def test_a_childs_status_is_news_only_to_those_who_read_the_child(store, changes, change, owner_is_told):
    store.observe(stored(5, status={"used": 1}), deleted=False)
    changes.clear()
    store.observe(stored(6, **change), deleted=False)
    assert REF in changes
    assert (OwnedBy("1") in changes) == owner_is_told


def test_a_listing_after_a_restore_wins_although_its_versions_are_lower(store):
    store.observe(stored(500), deleted=False)
    store.replace({REF: store.watched_entry(stored(5))}, dict(store.entries), 9)
    assert store.entries[REF].version == 5


def test_others_objects_are_held_only_while_someone_asks(store, changes):
    query = Query(ROLE, "team", Selector.of({"app": "x"}))
    store.observe(stored(1, labels={"app": "x"}), deleted=False)
    assert store.entries == {}

    store.ask(query)
    assert store.answer(query) is None, "unknown is not absent"
    store.observe(stored(2, labels={"app": "x"}), deleted=False)
    store.mark_fetched(query)
    assert [entry.version for entry in store.answer(query)] == [2]
    assert query in changes

    store.forget(query)
    assert store.entries == {}


def test_the_watch_of_a_secret_leaves_nothing_of_it_in_memory():
    store = Store(SECRET, None, list)
    store.observe(stored(1, SECRET, annotations={"note": "hunter2"}), deleted=False)
    assert "hunter2" not in repr(store.entries)
    assert store.answer(SECRET.ref("a", "team")) is None


def test_a_change_that_the_view_trims_away_wakes_nobody(changes):
    store = Store(APPLICATION, View(APPLICATION, lambda app: {"spec": app["spec"]}), changes.extend)
    store.observe(stored(1, APPLICATION, spec=1, status=1), deleted=False)
    changes.clear()
    store.observe(stored(2, APPLICATION, spec=1, status=2), deleted=False)
    assert changes == []
    assert store.entries[APPLICATION.ref("a", "team")].version == 2
    store.observe(stored(3, APPLICATION, spec=2, status=2), deleted=False)
    assert changes != []


def test_a_summary_is_made_once_for_each_version(store):
    seen = []
    summarize = seen.append
    for version in (8, 8, 9, 9):
        store.observe(stored(version), deleted=False)
        store.entries[REF].summary(summarize)
    assert [obj["metadata"]["resourceVersion"] for obj in seen] == ["8", "9"]


@pytest.mark.parametrize(
    "bulk",
    [
        {"rules": ["x" * 100_000]},
        {"labels": {OWNER_LABEL: "1", **{f"argosy.dev/{n}": "x" for n in range(9000)}}},
    ],
)
def test_a_label_buys_a_large_object_no_memory_until_it_is_read(store, bulk):
    store.observe(stored(1, **bulk), deleted=False)
    assert len(repr(store.entries)) < 1000
    assert (store.owned_by("1"), store.answer(REF)) == ([REF], None)

    store.ask(REF)
    with store.request() as learn:
        learn(REF, stored(1, **bulk))
    assert [entry.obj() for entry in store.answer(REF)] == [stored(1, **bulk)]

    store.forget(REF)
    assert len(repr(store.entries)) < 1000


def test_a_query_finds_a_stub_by_the_labels_that_it_left_out(store):
    large = stored(1, labels={OWNER_LABEL: "1", "app": "x"}, rules=["x" * 100_000])
    store.observe(large, deleted=False)
    store.ask(query := Query(ROLE, "team", Selector.of({"app": "x"})))
    assert store.answer(query) is None

    with store.request() as learn:
        learn(REF, large)
    store.mark_fetched(query)
    assert [entry.obj() for entry in store.answer(query)] == [large]


def test_a_query_by_our_own_label_needs_no_listing_and_hears_only_of_its_own(store, changes):
    store.observe(stored(1, labels={"argosy.dev/server": "a"}), deleted=False)
    first, second = (Query(ROLE, "team", Selector.of({"argosy.dev/server": name})) for name in "ab")
    store.ask(first)
    store.ask(second)
    assert (len(store.answer(first)), store.answer(second)) == (1, [])

    changes.clear()
    store.observe(stored(2, labels={"argosy.dev/server": "a"}), deleted=False)
    assert (first in changes, second in changes) == (True, False)
    store.observe(stored(3, labels={"argosy.dev/server": "b"}), deleted=False)
    assert (store.answer(first), len(store.answer(second))) == ([], 1)
