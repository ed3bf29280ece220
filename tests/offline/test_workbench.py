from argosy.core.apikinds import CONFIG_MAP
from argosy.core.selectors import Selector
from argosy.core.snapshot import Snapshot
from argosy.offline.workbench import Workbench
from argosy.platform.model import PLATFORM_REF, platform_of

FIRST, SECOND = (CONFIG_MAP.ref(name, "shop") for name in ("first", "second"))


def test_an_object_is_made_when_its_kind_is_first_read_and_from_then_on_at_once():
    world, made = Workbench(Snapshot()), []

    def make(ref):
        made.append(ref)
        return CONFIG_MAP.new(ref.name, ref.namespace)

    assert (world.put_lazily(FIRST, make), made) == (set(), [])
    world.reader = PLATFORM_REF
    assert world.list(CONFIG_MAP, "shop") == [CONFIG_MAP.new("first", "shop")]
    assert (world.put_lazily(SECOND, make), made) == ({PLATFORM_REF}, [FIRST, SECOND])


def test_what_is_read_once_is_recorded_for_each_reader_and_follows_a_change():
    world = Workbench(Snapshot())
    for world.reader in (FIRST, SECOND):
        assert platform_of(world).tenancy.default_size == "small"

    platform = PLATFORM_REF.api_kind.new(PLATFORM_REF.name, spec={"tenancy": {"defaultSize": "large"}})
    assert world.put(PLATFORM_REF, platform) == {FIRST, SECOND}
    assert platform_of(world).tenancy.default_size == "large"


def colours(obj):
    return obj["data"]["colours"].split()


def painted(ref, names, **labels):
    return CONFIG_MAP.new(ref.name, ref.namespace, labels=labels, data={"colours": names})


def test_a_lookup_finds_by_key_and_is_disturbed_only_by_objects_that_had_or_have_it():
    shapeless = CONFIG_MAP.new("shapeless", "shop")
    world = Workbench(Snapshot([painted(FIRST, "red blue"), shapeless]))
    world.reader = PLATFORM_REF
    assert world.lookup(CONFIG_MAP, "shop", colours, "red") == [painted(FIRST, "red blue")]
    assert world.lookup(CONFIG_MAP, "other", colours, "red") == []

    assert world.put(SECOND, painted(SECOND, "blue")) == set()
    assert world.put(SECOND, painted(SECOND, "red")) == {PLATFORM_REF}
    assert world.put(FIRST, painted(FIRST, "green")) == {PLATFORM_REF}
    assert world.lookup(CONFIG_MAP, None, colours, "red") == [painted(SECOND, "red")]


def test_a_listing_follows_an_object_into_its_selector_and_out_of_it():
    world, web = Workbench(Snapshot([painted(FIRST, "", tier="web")])), Selector.of({"tier": "web"})
    world.reader = PLATFORM_REF
    assert world.list(CONFIG_MAP, "shop", web) == [painted(FIRST, "", tier="web")]

    assert world.put(SECOND, painted(SECOND, "", tier="db")) == set()
    assert world.put(FIRST, painted(FIRST, "", tier="db")) == {PLATFORM_REF}
    assert world.list(CONFIG_MAP, "shop", web) == []
    assert world.put(SECOND, painted(SECOND, "", tier="web")) == {PLATFORM_REF}
    assert world.list(CONFIG_MAP, "shop", web) == [painted(SECOND, "", tier="web")]
