"""A check whose limits take seconds to reach."""

import random

from tests.fleet.components.monitoring import reading_of
from tests.support.web import WebServer


def test_an_expect_that_would_take_minutes_is_cut_off():
    body = "".join(random.Random(1).choices("ab", k=250_000))
    expect = " || ".join(f"body.matches('a[ab]{{{count}}}c')" for count in range(900, 960))

    with WebServer(lambda _: (200, body)) as web:
        found = reading_of({"http": {"url": web.url, "expect": expect}}).found

    assert (found.result, "expect costs too much" in found.value) == ("Unknown", True)
