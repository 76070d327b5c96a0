"""When scans are asked for, and how requests for one target are joined."""

import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from tests.support.decisions import project_with
from trueup.config.base import next_time
from trueup.config.load import load_config
from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.errors import TrueupError
from trueup.service.context import WorkerContext
from trueup.service.jobs import scheduler
from trueup.service.jobs import schedules as timetable
from trueup.service.jobs.enqueue import scan_job
from trueup.service.jobs.runner import run_job
from trueup.store.service import jobs
from trueup.store.service.jobs import SCHEDULED, JobState, Lane

at = datetime.fromisoformat


def schedule(**settings):
    return timetable.schedules(Config.model_validate({"schedules": settings}))[0]


def queue(store):
    with store.read() as connection:
        return jobs.jobs.where(connection)


def ask(store, *wanted):
    with store.write() as connection:
        jobs.ask(connection, wanted)


def test_cron_follows_its_time_zone_through_summer_time():
    winter = next_time("0 4 * * *", "Europe/Paris", at("2030-03-30T00:00Z"))
    summer = next_time("0 4 * * *", "Europe/Paris", winter)
    assert (winter, summer) == (at("2030-03-30T03:00Z"), at("2030-03-31T02:00Z"))


def test_starts_are_spread_evenly_and_each_target_keeps_its_place():
    hourly, turn = schedule(cron="@hourly", spread="10m"), at("2030-01-01T12:00Z")
    starts = [timetable.start_time(hourly, f"w{n}", turn) for n in range(1000)]
    by_minute = [sum(start.minute == minute for start in starts) for minute in range(10)]
    assert sum(by_minute) == 1000 and min(by_minute) > 60
    hour = timedelta(hours=1)
    assert timetable.start_time(hourly, "w0", turn + hour) == starts[0] + hour


@pytest.mark.parametrize(
    ("turn", "earliest", "latest"),
    [
        ("2030-01-01T17:00Z", "2030-01-02T03:00Z", "2030-01-02T04:00Z"),
        ("2030-01-02T06:00Z", "2030-01-02T06:00Z", "2030-01-02T07:00Z"),
        ("2030-01-02T10:50Z", "2030-01-02T10:50Z", "2030-01-02T11:00Z"),
    ],
)
def test_scans_start_within_the_off_peak_window(turn, earliest, latest):
    night = schedule(cron="@hourly", timezone="America/New_York", window="22:00-06:00", spread="1h")
    starts = [timetable.start_time(night, f"w{n}", at(turn)) for n in range(50)]
    assert at(earliest) <= min(starts) < max(starts) < at(latest)


def test_a_weekend_without_turns_is_not_stale():
    weekdays = schedule(cron="0 2 * * 1-5", spread="0s")
    assert timetable.stale_after(Config(), weekdays) == timedelta(days=9)
    assert timetable.stale_after(Config(), schedule(cron="* * * * *")) == timedelta(hours=1)


def test_each_group_is_asked_for_once_when_its_turn_comes(store, tmp_path):
    schedules = [{"targets": "./prod/*", "cron": "0 * * * *"}, {"cron": "0 0 * * *"}]
    context = WorkerContext(project_with(store, tmp_path, schedules=schedules))
    with store.write() as connection:
        scheduler.watch(connection, context.config, dict.fromkeys(["prod/a", "prod/b:eu", "dev"]))

    def asked(time):
        with store.write() as connection:
            connection.execute(jobs.table.delete())
        scheduler.enqueue_due_scans(context, at(time))
        return sorted(job.subject for job in queue(store))

    assert asked("2030-01-01T10:30Z") == []
    assert asked("2030-01-01T11:00Z") == ["prod/a", "prod/b:eu"]
    assert asked("2030-01-01T11:01Z") == []
    assert asked("2030-01-09T11:01Z") == ["dev", "prod/a", "prod/b:eu"]
    assert asked("2030-01-09T11:02Z") == []


def test_a_queued_scan_whose_window_has_closed_waits_for_the_next(store, tmp_path):
    opens = (now() + timedelta(hours=2)).replace(minute=0, second=0, microsecond=0)
    closed = {"cron": "@daily", "window": f"{opens:%H}:00-{opens:%H}:30", "spread": "0s"}
    job = scan_job("app", Lane.ROUTINE, SCHEDULED)
    ask(store, job)

    run_job(WorkerContext(project_with(store, tmp_path, schedules=closed)), job.key, job.run_id)

    assert [(j.state, j.start_at, j.attempts) for j in queue(store)] == [
        (JobState.WAITING, opens, 0)
    ]


def test_a_workspace_is_queued_once_and_an_event_overtakes_its_routine_scan(store):
    routine = scan_job("app", Lane.ROUTINE, SCHEDULED)
    events = [scan_job("app", Lane.URGENT, "event", full=True) for _ in range(3)]
    ask(store, routine, *events, scan_job("app", Lane.ROUTINE, SCHEDULED))

    (job,) = queue(store)
    assert (job.lane, job.full, job.run_id) == (Lane.URGENT, True, events[0].run_id)
    with store.write() as connection:
        assert jobs.begin(connection, routine.key, routine.run_id) is None


def test_an_event_during_a_scan_gets_a_scan_after_it(store):
    first = scan_job("app", Lane.ROUTINE, SCHEDULED)
    ask(store, first)
    with store.write() as connection:
        running = jobs.begin(connection, first.key, first.run_id)
        jobs.ask(connection, [scan_job("app", Lane.URGENT, "event")])
        jobs.finish(connection, running)

    assert [(job.trigger, job.state) for job in queue(store)] == [("event", JobState.WAITING)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("schedules: {cron: every day}", "not a cron line"),
        ("schedules: {cron: '0 0 30 2 *'}", "not a cron line"),
        ("schedules: {cron: '@daily', timezone: Paris}", "not a time zone"),
        ("schedules: {cron: '@daily', timezone: ../../etc}", "not a time zone"),
        ("schedules: {cron: '@daily', window: 22:00-25:00}", "not a part of the day"),
        ("channels: {ops: {type: webhook, url: 'https://a.example'}}", "needs `secret`"),
        ("service: {scan_role: reader}", "not a role's ARN"),
    ],
)
def test_a_mistake_in_the_settings_is_named_with_its_line(tmp_path, text, said):
    (tmp_path / "trueup.yaml").write_text(text)
    with pytest.raises(TrueupError, match=rf"trueup.yaml:1: .*{said}"):
        load_config(tmp_path)


def test_one_shot_commands_never_import_the_work_engine():
    modules = "trueup.cli.scan, trueup.scan.run, trueup.notify.outbox, trueup.cli.serve.canary"
    code = f"import sys, {modules}, trueup.cli.serve.token; print('dbos' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
