"""A running service takes in a changed trueup.yaml, and keeps the last good one."""

import sqlite3
from contextlib import closing

from tests.support.service import SECRET, Fleet, eventually, open_inbox
from trueup.demo.lab import REGION

START = f"regions: {REGION}\ninventory: {{enabled: false}}\n"
CHANNEL = "channels: {ops: {type: webhook, url: '${%s}', secret: '${HOOK_KEY}'}}\n"


def test_a_changed_config_takes_effect_and_a_broken_one_raises_an_alarm(estate, tmp_path):
    estate.write("trueup.yaml", START)
    with open_inbox() as inbox:
        env = {"HOOK_URL": inbox.url, "HOOK_KEY": SECRET}
        with Fleet(estate.root, tmp_path, env) as fleet:
            server = fleet.serve()
            worker = fleet.start("worker")
            eventually(lambda: len(fleet.logged("started")) == 2)

            def knows_the_channel():
                return 'channel="ops"' in fleet.api.get(fleet.api.base_url.join("/metrics")).text

            assert not knows_the_channel()
            estate.write("trueup.yaml", START + CHANNEL % "HOOK_URL")
            eventually(knows_the_channel)
            eventually(lambda: len(fleet.logged("took in a changed config")) == 2)

            # The new channel's own sender carries the alarm, so the last good config is in force.
            estate.write("trueup.yaml", START + "chanels: {}\n")
            (alarm,) = eventually(lambda: inbox.notices("alarm", name="config"))
            assert "trueup.yaml:3: chanels: unknown key" in str(alarm)
            assert knows_the_channel()

            estate.write(
                "trueup.yaml", START + CHANNEL % "HOOK_URL" + "service: {scans_per_account: 7}\n"
            )
            eventually(lambda: inbox.notices("alarm-ended", name="config"))
            eventually(lambda: len(fleet.logged("took in a changed config")) == 4)
            with closing(sqlite3.connect(estate.root / ".trueup/trueup.db.queues")) as queues:
                limits = queues.execute("SELECT name, partition_concurrency FROM queues")
                assert dict(limits)["routine"] == 7
            assert (server.poll(), worker.poll()) == (None, None)
            assert not fleet.logged("a duty failed")
