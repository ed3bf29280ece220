"""Two resources that set one key to the same value are no conflict."""

from argosy.core.marks import PAUSED
from argosy.core.objects import with_metadata
from tests.support.settings import Install, config, health_check

A, B = "https://a.example.com", "https://b.example.com"


def is_in_place(install, *resources):
    return all(not (plan := install.plan(each)).findings and not plan.progress for each in resources)


def test_both_are_ready_and_the_key_stays_until_the_last_goes():
    first, second = config("first", url=A), config("second", url=A, exec={"enabled": True})
    install = Install(first, second)
    assert install.plan(second).progress

    assert is_in_place(install.fold(), first, second)
    assert install.plan(second).status["keys"] == ["argocd-cm/exec.enabled", "argocd-cm/url"]
    assert install.delete(first).data()["url"] == A
    assert "url" not in install.delete(second).data()


def test_so_are_two_health_checks_with_one_wildcard():
    checks = [health_check(name, group="*.example.com") for name in ("first", "second")]

    assert is_in_place(Install(*checks).fold(), *checks)


def test_the_holder_decides_once_they_differ_and_either_may_change_first():
    for order, between in ((("first", "second"), B), (("second", "first"), A)):
        install = Install(config("first", url=A), config("second", url=A)).fold()

        assert install.put(config(order[0], url=B)).fold().data()["url"] == between
        assert "is already set by ArgoCDConfig first" in install.findings(config("second"))[0]
        assert install.put(config(order[1], url=B)).fold().data()["url"] == B
        assert is_in_place(install, config("first"), config("second"))


def test_a_paused_one_keeps_the_key_that_it_shared():
    first, second = config("first", url=A), config("second", url=A)
    install = Install(first, second).fold()
    install.put(with_metadata(second, annotations={PAUSED: "true"}) | {"status": install.plan(second).status})

    assert install.delete(first).data()["url"] == A


def test_two_can_trade_keys_whose_values_stay():
    install = Install(config("first", url=A), config("second", exec={"enabled": True})).fold()
    traded = config("first", exec={"enabled": True}), config("second", url=A)

    assert is_in_place(install.put(*traded).fold(), *traded)
    assert install.data() == {"url": A, "exec.enabled": "true"}
