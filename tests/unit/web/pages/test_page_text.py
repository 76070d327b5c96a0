import tempfile

import pytest

from trueup.web.pages.frame.page_text import for_a_page, laid_out


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("give a reason (--reason): it is shown again", "give a reason: it is shown again"),
        ("ask one of kim (`trueup triage sign-off ab12`)", "ask one of kim"),
        (
            "no incident is named 'x'; `trueup incidents open` starts one",
            "no incident is named 'x'",
        ),
        ("Reverted. To put it back: `trueup undo ab12`. It said: ok", "Reverted. It said: ok"),
        ("It was not seen. `trueup forget ab12` closes this unchecked.", None),
        ("Dry run. Add --apply to make this change.", "Dry run."),
        ("the command has --verbose now; see `a.b`", "the command has --verbose now; see `a.b`"),
        ("{root}/app/main.tf:3: bad block", "app/main.tf:3: bad block"),
        ("no plan at {temporary}/trueup-x1/app/plan.bin", "no plan at …/plan.bin"),
        ("group /aws/lambda/a at https://a.example/tmp/b", None),
    ],
)
def test_a_message_loses_only_its_flags_and_the_servers_folders(tmp_path, message, shown):
    (tmp_path / "app").mkdir()
    filled = message.format(root=tmp_path, temporary=tempfile.gettempdir())
    assert for_a_page(filled, tmp_path) == (shown or message)


def test_a_policy_is_an_outline_that_keeps_every_value():
    policy = '{"Statement": [{"Action": ["a", "b"], "Principal": {"AWS": "*"}, "Ok": false}]}'
    assert laid_out(policy).splitlines() == [
        "Statement:",
        "  - Action:",
        '      - "a"',
        '      - "b"',
        "    Principal:",
        '      AWS: "*"',
        "    Ok: false",
    ]
    assert laid_out({"from_port": 0, "cidr_blocks": ["::/0"], "groups": []}).splitlines() == [
        "from_port: 0",
        'cidr_blocks: "::/0"',
    ]
