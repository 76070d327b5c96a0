"""A running service takes in a changed trueup.yaml, and keeps the last good one."""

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

            def knows_the_channel():
                return 'channel="ops"' in fleet.api.get(fleet.api.base_url.join("/metrics")).text

            assert not knows_the_channel()
            estate.write("trueup.yaml", START + CHANNEL % "HOOK_URL")
            eventually(knows_the_channel)

            # The new channel's own sender carries the alarm, so the last good config is in force.
            estate.write("trueup.yaml", START + "chanels: {}\n")
            (alarm,) = eventually(lambda: inbox.notices("alarm", name="config"))
            assert "trueup.yaml:3: chanels: unknown key" in str(alarm)
            assert knows_the_channel()

            estate.write("trueup.yaml", START + CHANNEL % "HOOK_URL" + "jobs: 1\n")
            eventually(lambda: inbox.notices("alarm-ended", name="config"))
            assert len(fleet.logged("took in a changed config")) == 2
            assert server.poll() is None and not fleet.logged("a duty failed")
