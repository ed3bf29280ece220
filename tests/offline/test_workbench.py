from argosy.core.apikinds import CONFIG_MAP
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
