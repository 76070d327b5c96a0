"""What a saved plan can prove, on plans that the real engine made (`tools/record_plans.py`)."""

from pathlib import Path

from tests.support.estate import Estate

RECORDED = Path(__file__).with_name("recorded")


def test_a_saved_plan_resolves_only_what_it_shows_that_it_read(tmp_path):
    estate = Estate(tmp_path)

    def scan(name, *flags, account="123456789012"):
        text = (RECORDED / f"{name}.json").read_text()
        estate.write("plan.json", text.replace("123456789012", account))
        return estate.scan("--plan", "plan.json", *flags)

    (finding,) = scan("drifted")["findings"]
    for name in ("not-refreshed", "targeted"):
        report = scan(name)
        assert (name, report["exit"], report["resolved"]) == (name, 2, [])
    assert "-target" in report["coverage"][0]["reason"]
    assert scan("targeted", "--refreshed")["resolved"] == []

    assert scan("put-right", "--refreshed", account="210987654321")["resolved"] == []
    (proven,) = scan("put-right", "--refreshed")["resolved"]
    assert proven["id"] == finding["id"]
    assert scan("drifted")["exit"] == 2
