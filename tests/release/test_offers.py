"""All that the release offers is still offered. tests/e2e/test_upgrade.py checks what needs a cluster."""

import pytest

from tests.release import offers
from tests.release.offers import breaks, recorded

# Each with the reason why nobody's use of the release stops working.
HARMLESS = {
    "argosy operator --address has lost default=127.0.0.1": "It listens there still, and on ::1 too.",
    "Platform.spec.instances.defaultVersion has lost default=v3.4.3": "Only a new instance takes it.",
    **{
        f"Platform.spec.tenancy.{name} is gone": "Its default still holds. It is only not stored."
        for name in ("roles", "sizes")
    },
    # A field that has no other word than its default has no line without it. Its block still lists it.
    **{
        f"ArgoCDInstance.spec.{change}": "The default still holds. It is only not stored."
        for change in (
            "profile has lost default=full",
            "images.pullPolicy has lost default=IfNotPresent",
            "server.service.type has lost default=ClusterIP",
            "repoServer.expose.type has lost default=ClusterIP",
            "redis.expose.type has lost default=ClusterIP",
            "monitoring.enabled is gone",
            "networkPolicies.enabled is gone",
            *(
                f"{block}locations.redis.sentinel.masterName is gone"
                for block in ("", "server.", "repoServer.", "controller.", "applicationSet.")
            ),
        )
    },
}


@pytest.mark.parametrize("name", ["commands", "kinds", "chart", "output_offline", "repository"])
def test_what_the_release_offers_is_still_offered(name):
    assert set(breaks(recorded(name), getattr(offers, name)())) - HARMLESS.keys() == set()


def test_the_public_python_names_can_be_called_as_before():
    released = recorded("python")
    assert list(breaks(released, offers.python(released))) == []


def then(a, b=1):
    """Released."""


def grown(a=0, b=1, c=2, *, d=3): ...


def reordered(a, c=2, b=1): ...


def demanding(a, b): ...


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (grown, []),
        (reordered, ["f has lost b#2"]),
        (demanding, ["f now requires b"]),
    ],
)
def test_an_addition_passes_and_a_break_is_named(now, expected):
    released, present = {"f": offers.interface(then)}, {"f": offers.interface(now), "g": ["!new"]}
    assert list(breaks(released, present)) == expected


def test_a_name_that_is_gone_is_noticed():
    released = {"argosy.core.plan.Gone": [], "argosy.core.plan": [".Plan", ".GONE"]}
    assert list(breaks(released, offers.python(released))) == [
        "argosy.core.plan.Gone is gone",
        "argosy.core.plan has lost .GONE",
    ]
