from datetime import UTC, datetime

import pytest

from argosy.api.leader import lapsed_at

NOW = datetime(2030, 1, 1, 12, tzinfo=UTC)


def lease(time, holder="argosy-1"):
    return {"renewTime": f"2030-01-01T{time}.000000Z", "leaseDurationSeconds": 15, "holderIdentity": holder}


@pytest.mark.parametrize(
    ("leases", "since"),
    [
        ([], ""),
        ([lease("11:59:00")], ""),
        ([lease("12:05:00")], ""),
        ([lease("11:58:00")], "2030-01-01T11:58:00Z"),
        ([lease("11:59:59", None)], "2030-01-01T11:59:59Z"),
        ([lease("08:00:00"), lease("11:59:59")], ""),
    ],
)
def test_an_operator_is_absent_once_its_lease_is_given_up_or_clearly_over(leases, since):
    assert lapsed_at(leases, NOW) == since
