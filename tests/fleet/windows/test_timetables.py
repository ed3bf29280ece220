"""When windows are open, and what `validate` says of one."""

import random
from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim

from argosy.argocd.cluster_secret import cluster_of
from argosy.argocd.globs import glob_matches
from argosy.argocd.workloads import CONTROLLER
from argosy.core.apikinds import APP_PROJECT
from argosy.core.objects import timestamp
from argosy.core.snapshot import Snapshot
from argosy.core.world import Mode
from argosy.files.loader import load_text
from argosy.fleet.windows.change_windows import Window, window_of
from argosy.fleet.windows.cron import Cron
from argosy.fleet.windows.kinds import CHANGE_WINDOW
from argosy.fleet.windows.sync_windows import SyncWindows, Target
from argosy.fleet.windows.timetable import closure_of
from argosy.offline.evaluation import evaluate
from tests.support.fleet import NAMESPACE, change_window, component, registered

at = datetime.fromisoformat
CLUSTER = cluster_of(registered("a"))
TARGET = Target("mesh-a", "a", CLUSTER.server, "mesh")
OFFICE = {"schedule": "0 9 * * 1-4", "duration": "7h"}
CLOCK_CHANGES = [
    ("Europe/Berlin", "2030-03-31T01:00Z"),
    ("Europe/Berlin", "2030-10-27T01:00Z"),
    ("America/Santiago", "2030-04-07T03:00Z"),
    ("America/Santiago", "2030-09-08T04:00Z"),
    ("Australia/Lord_Howe", "2030-04-06T15:00Z"),
    ("Australia/Lord_Howe", "2030-10-05T15:30Z"),
]


def timetable(**spec):
    return Window("production", spec).timetable(CLUSTER)


def of_project(window, *beside):
    project = APP_PROJECT.new("default", NAMESPACE, spec={"syncWindows": [window]})
    return SyncWindows(Snapshot([project, *beside]), NAMESPACE, "default")


def next_span(table, start):
    opens = closure_of((table,), at(start)).opens
    return timestamp(opens), timestamp(table.at(opens).until)


@pytest.mark.parametrize(
    ("schedule", "duration", "start", "span"),
    [
        ("0 9 * * 1-4", "7h", "2030-03-28T15:00Z", ("2030-04-01T07:00:00Z", "2030-04-01T14:00:00Z")),
        ("0 22 * * 6", "8h", "2030-03-30T12:00Z", ("2030-03-30T21:00:00Z", "2030-03-31T04:00:00Z")),
        ("0 0 * * 7", "1d", "2030-10-26T12:00Z", ("2030-10-26T22:00:00Z", "2030-10-27T23:00:00Z")),
        ("30 2 * * *", "1h", "2030-03-30T12:00Z", ("2030-03-31T01:00:00Z", "2030-03-31T01:30:00Z")),
        ("10 2 * * *", "20m", "2030-10-27T00:40Z", ("2030-10-28T01:10:00Z", "2030-10-28T01:30:00Z")),
        ("0 9 * * 2#2", "90s", "2030-01-01T00:00Z", ("2030-01-08T08:00:00Z", "2030-01-08T08:01:30Z")),
    ],
)
def test_hours_go_by_the_clock_on_the_wall(schedule, duration, start, span):
    table = timetable(timeZone="Europe/Berlin", allow=[{"schedule": schedule, "duration": duration}])
    assert next_span(table, start) == span


@pytest.mark.parametrize(("zone", "change"), CLOCK_CHANGES)
def test_across_a_clock_change_both_kinds_agree_with_someone_who_watches_the_clock(zone, change):
    """A ChangeWindow goes by the latest time that the clock has shown, and Argo CD by the present one."""
    chance, tick = random.Random(change), timedelta(minutes=10)
    moments = [at(change) + tick * n for n in range(-18, 18)]
    readings = [moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None) for moment in moments]
    latest = [max(readings[: n + 1]) for n in range(len(readings))]
    for _ in range(12):
        hours, minutes = chance.sample([22, 23, 0, 1, 2, 3], 2), chance.sample(range(0, 60, 10), 2)
        ticks = chance.randint(1, 12)
        period = {"schedule": "{},{} {},{} * * *".format(*minutes, *hours), "duration": f"{10 * ticks}m"}
        theirs = of_project(period | {"kind": "allow", "timeZone": zone, "namespaces": ["*"]})
        for table, clock in (
            (timetable(timeZone=zone, allow=[period]), latest),
            (theirs.timetable(TARGET), readings),
        ):
            starts = [[reading - tick * n for n in range(ticks)] for reading in clock]
            expected = [any(s.hour in hours and s.minute in minutes for s in each) for each in starts]
            for moment, is_open in zip(moments, expected, strict=True):
                holds, until = table.at(moment + timedelta(microseconds=chance.choice([0, 5000])))
                same = {
                    other for later, other in zip(moments, expected, strict=True) if moment <= later < until
                }
                assert {holds} == same == {is_open}, (period, moment, table.name)


@pytest.mark.parametrize(
    "days", ["* * *", "* * 1-4", "L * *", "LW 3,9 *", "13 * 5", "*/2 * 5", "29 2 *", "* 2 1#5", "* * 0L"]
)
def test_a_schedule_starts_when_cronsims_own_search_says(days):
    chance, length = random.Random(days), timedelta(seconds=30)
    for times in ("0 0", "59 23", "*/20 9-11"):
        cron = Cron.of(schedule := f"{times} {days}", length)
        for _ in range(8):
            reading = at("2030-01-01") + timedelta(seconds=chance.randrange(10**8))
            first, second = islice(CronSim(schedule, reading - length), 2)
            assert [start for start, _ in islice(cron.spans(reading), 2)] == [first, second]
            assert next(cron.spans(second)) == (second, second + length)
            long = Cron.of(f"0 0 {days}", timedelta(days=20_000))
            assert next(long.spans(reading))[0] == next(CronSim(f"0 0 {days}", reading, reverse=True))


def test_the_next_opening_is_that_of_all_windows_together():
    berlin = timetable(timeZone="Europe/Berlin", allow=[OFFICE])
    new_york = timetable(timeZone="America/New_York", allow=[OFFICE], deny=[{"until": "2030-01-03"}])
    assert closure_of((berlin, new_york), at("2030-01-01T10:00Z")).opens == at("2030-01-07T14:00Z")


def test_a_month_that_is_written_minute_by_minute_ends():
    table = timetable(deny=[{"schedule": "* * * 12 *", "duration": "1m"}])
    assert closure_of((table,), at("2030-12-01T00:00Z")).opens == at("2031-01-01T00:00Z")


def test_the_search_ends_for_windows_that_never_meet():
    tables = (timetable(allow=[OFFICE]), timetable(deny=[OFFICE | {"duration": "8h"}]))
    assert closure_of(tables, at("2030-01-01T10:00Z")).reason.endswith("; no opening is in sight")


@pytest.mark.parametrize(
    ("typed", "end"),
    [
        ("2030-01-04", "2030-01-04T23:00:00Z"),
        ("2030-1-4", "2030-01-04T23:00:00Z"),
        ("2030-01-04T08:00", "2030-01-04T07:00:00Z"),
        ("2030-01-04 8:00", "2030-01-04T07:00:00Z"),
        ("2030-01-04T08:00:00.000Z", "2030-01-04T08:00:00Z"),
        ("2030-01-04 08:00:00 -5", "2030-01-04T13:00:00Z"),
        ("'2030-01-04T08:00+05:30'", "2030-01-04T02:30:00Z"),
        ("2030-03-31T02:30", "2030-03-31T01:00:00Z"),
    ],
)
def test_dates_as_people_type_them(typed, end):
    head = "apiVersion: argosy.dev/v1\nkind: ChangeWindow\nmetadata: {name: w}\n"
    text = f"{head}spec:\n  timeZone: Europe/Berlin\n  deny:\n    - from: 2030-01-01\n      until: {typed}\n"
    evaluation = evaluate(load_text(text, "window.yaml"))
    assert evaluation.problems == []
    (window,) = evaluation.intake.resources.values()
    table = window_of(window).timetable(CLUSTER)
    assert table.at(at("2029-12-31T22:59Z")) == (True, at("2029-12-31T23:00Z"))
    assert next_span(table, "2029-12-31T23:00Z")[0] == end


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ({"timeZone": "Europe/berlin"}, 'spec.timeZone: is not a time zone; did you mean "Europe/Berlin"?'),
        ({"timeZone": "Berlin"}, 'did you mean "Europe/Berlin"?'),
        ({"timeZone": "CEST"}, "is not a time zone; write a name like Europe/Berlin"),
        ({"timeZone": "UTC+2"}, "is not a time zone; write a name like Europe/Berlin"),
        ({"allow": [OFFICE | {"duration": 7}]}, "is not a duration; write it like 90s"),
        ({"deny": [{"from": 20301224}]}, "is not a date; write it like 2026-12-20"),
        ({"timeZone": "localtime"}, "is not a time zone"),
        ({"timeZone": "../zones"}, "is not a time zone"),
        ({"timeZone": "${cluster.timezone}"}, "has an unknown placeholder"),
        ({"allow": [OFFICE | {"schedule": "0 0 9 * * 1"}]}, "five fields"),
        ({"allow": [OFFICE | {"schedule": "0 24 * * *"}]}, "spec.allow[0].schedule: has a bad hour"),
        ({"allow": [OFFICE | {"schedule": "0 9 30 2 *"}]}, "has a bad day-of-month"),
        ({"allow": [OFFICE | {"schedule": "0 9 * * 1#2/2"}]}, "has a bad day-of-week"),
        ({"allow": [OFFICE | {"schedule": "0 9 */30 * 1#2"}]}, "names a day that never comes"),
        ({"allow": [OFFICE | {"duration": "0s"}]}, "is not between 1s and 366d"),
        ({"allow": [OFFICE | {"duration": "999999999d"}]}, "is not between 1s and 366d"),
        ({"allow": [{"schedule": "0 9 * * *"}]}, "write both"),
        ({"allow": [OFFICE | {"until": "2030-01-01"}]}, "either a schedule or dates"),
        ({"deny": [{"reason": "Incident"}]}, "either a schedule or dates"),
        ({"deny": [{"from": "20.12.2030"}]}, "spec.deny[0].from: is not a date"),
        ({"deny": [{"until": "9999-12-31"}]}, "is not a date"),
        ({"deny": [{"from": "2030-02-30"}]}, "does not exist"),
        ({"deny": [{"from": "2030-12-20", "until": "2030-01-04"}]}, "spec.deny[0].until: is not after from"),
    ],
)
def test_a_bad_window_is_refused_and_is_closed_if_it_is_stored_anyway(spec, said):
    (finding,) = CHANGE_WINDOW.plan(change_window(**spec), Snapshot()).findings
    assert finding.fails_validation
    assert said in str(finding)
    assert closure_of((timetable(**spec),), datetime.now(UTC)).faulty


@pytest.mark.parametrize(
    ("spec", "warned"),
    [
        ({"timeZone": "Etc/GMT+2"}, "is 2 hours behind UTC"),
        ({"timeZone": "EST"}, "has no summer time"),
        ({"allow": [{"schedule": "* 9-16 * * 1-4", "duration": "8h"}]}, "until 8h after 16:59"),
        ({"deny": [{"schedule": "0 9-17 * * *", "duration": "8h"}]}, "until 8h after 17:00"),
        ({"allow": [OFFICE | {"schedule": "0 9 1-7 * 1"}]}, "either is enough"),
        ({"components": {"matchLabels": {"app": "mseh"}}}, "spec.components: selects no FleetComponent"),
        ({"components": {"matchLabels": {"app": "mesh"}}, "timeZone": "CET"}, ""),
        ({"allow": [{"schedule": "0 9-16 * * 1#1", "duration": "1h"}], "timeZone": "Etc/UTC"}, ""),
        ({"deny": [{"schedule": "* * * * *", "duration": "1h"}]}, ""),
    ],
)
def test_a_window_that_hardly_means_what_it_says_draws_a_warning(spec, warned):
    mesh = component()
    mesh["metadata"]["labels"] = {"app": "mesh"}
    findings = CHANGE_WINDOW.plan(change_window(**{"allow": [OFFICE]} | spec), Snapshot([mesh])).findings

    assert [(f.blocks, warned in str(f)) for f in findings] == [(False, True)] * bool(warned)


def test_a_windows_own_status_counts_its_clusters_and_names_those_without_a_zone():
    zones = {"a": "Asia/Tokyo", "b": "Europe/Berlin", "c": "CEST"}
    clusters = [*(registered(name, {"tz": zone}) for name, zone in zones.items()), registered("d")]
    window = change_window(timeZone="${cluster.annotations.tz}", allow=[OFFICE])

    plan = CHANGE_WINDOW.plan(window, Snapshot(clusters, mode=Mode.LIVE, now=at("2030-01-01T01:00Z")))

    assert plan.status == {"clusters": 4, "open": 1, "nextOpening": "2030-01-01T08:00:00Z"}
    assert plan.wake_at == at("2030-01-01T07:00Z")
    unknown, missing = map(str, plan.findings)
    assert 'closed for c: the cluster\'s "CEST" is not a time zone' in unknown
    assert 'closed for d: the cluster has no annotation "tz"' in missing


@pytest.mark.parametrize(
    ("version", "by_name", "by_one_of_two"),
    [("2.13.2", False, True), ("2.13.3", True, True), ("2.14.9", True, True), ("3.0.0", False, False)],
)
def test_what_a_sync_window_selects_depends_on_argocds_version(version, by_name, by_one_of_two):
    pod = {"spec": {"containers": [{"image": f"argocd:v{version}"}]}}
    controller = CONTROLLER.api_kind.new(CONTROLLER.name, NAMESPACE, spec={"template": pod})
    deny = {"kind": "deny", "schedule": "* * * * *", "duration": "1h"}
    named = of_project(deny | {"clusters": ["a"]}, controller)
    both = of_project(deny | {"applications": ["*"], "namespaces": ["x"], "andOperator": True}, controller)

    assert [bool(each.timetable(TARGET).deny) for each in (named, both)] == [by_name, by_one_of_two]
    assert ["list their URLs too" in str(each) for each in named.findings] == ([] if by_name else [True])


@pytest.mark.parametrize("glob", ["*a" * 500 + "b", "{a," * 2000 + "b", "[" * 5000])
def test_no_glob_is_slow_or_too_deep(glob):
    assert not glob_matches(glob, "a" * 60)
