"""The windows of a game, and when they are closed. Nothing here uses the product's code for that."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from argosy.core.apikinds import APP_PROJECT
from tests.support.fleet import NAMESPACE, change_window

CLOCK_CHANGES = (
    ("Europe/Berlin", datetime(2030, 3, 31, 1, tzinfo=UTC)),
    ("Europe/Berlin", datetime(2030, 10, 27, 1, tzinfo=UTC)),
    ("America/New_York", datetime(2030, 3, 10, 7, tzinfo=UTC)),
    ("America/New_York", datetime(2030, 11, 3, 6, tzinfo=UTC)),
    ("Australia/Lord_Howe", datetime(2030, 4, 6, 15, tzinfo=UTC)),
    ("Australia/Lord_Howe", datetime(2030, 10, 5, 15, 30, tzinfo=UTC)),
)
OTHER_ZONES = ("Asia/Kathmandu", "Europe/London", "America/Chicago")
QUARTER = timedelta(minutes=15)
SYNC_PERIOD, SYNC_DENIED = 20, 7
"""Minutes."""


def wall_clock(moment, zone):
    """It stands still while the real one repeats itself."""
    while (local := moment.astimezone(ZoneInfo(zone))).fold:
        moment -= timedelta(minutes=1)
    return local.hour * 60 + local.minute


class Timetables:
    """A daily ChangeWindow that is closed around a clock change, a freeze, and a project's sync window."""

    def __init__(self, dice):
        self.zone, self.clock_change = dice.choice(CLOCK_CHANGES)
        self.opens, self.closed_for = dice.choice([90, 105, 135, 150, 180]), dice.choice([30, 45, 90])
        self.zones, self.daily, self.frozen_until, self.synced_in_turns = {}, False, None, []

    def objects(self):
        hour, minute = divmod(self.opens, 60)
        allow = [{"schedule": f"{minute} {hour} * * *", "duration": f"{24 * 60 - self.closed_for}m"}]
        deny = [{"until": self.frozen_until.isoformat()}] if self.frozen_until else []
        zone = "${cluster.annotations.timezone}"
        yield change_window(
            timeZone=zone, allow=allow if self.daily else [], deny=deny or [{"until": "2020-01-01"}]
        )
        window = {"kind": "deny", "schedule": f"*/{SYNC_PERIOD} * * * *", "duration": f"{SYNC_DENIED}m"}
        windows = [window | {"clusters": [f"*/{name}"]} for name in self.synced_in_turns]
        yield APP_PROJECT.new("default", NAMESPACE, spec={"syncWindows": windows})

    def forbids_change(self, cluster, now):
        if self.frozen_until and now < self.frozen_until:
            return True
        return (
            self.daily and 0 < (self.opens - wall_clock(now, self.zones[cluster])) % 1440 <= self.closed_for
        )

    def forbids_sync(self, cluster, now):
        return cluster in self.synced_in_turns and now.minute % SYNC_PERIOD < SYNC_DENIED

    def next_edge(self, now):
        """All daily windows open and close on a quarter of an hour."""
        return now.replace(minute=now.minute // 15 * 15, second=0) + QUARTER
