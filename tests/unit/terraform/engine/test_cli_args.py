"""Only known flags reach an engine from `TF_CLI_ARGS` and its kin."""

import shlex

import pytest

from trueup.model.errors import TrueupError
from trueup.terraform.engine.cli_args import known_flags, with_flags


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("plan", "-refresh=0"),
        ("plan", "--refresh=false"),
        ("plan", "-refresh=F"),
        ("plan", "-re'fresh'=\"false\""),
        ("plan", r"-tar\get aws_vpc.a"),
        ("plan", "-target-file=list"),
        ("plan", "-exclude-file list"),
        ("plan", "-state=other.tfstate"),
        ("plan", "-generate-config-out=new.tf"),
        ("plan", "-no-color -flag-of-a-later-release"),
        ("plan", "-- another-folder"),
        ("plan", "-var-file"),
        ("plan", "-var 'a=never closed"),
        ("init", "-migrate-state"),
        ("init", "-force-copy"),
        ("init", "-backend=false"),
        ("init", "-from-module=../x"),
        ("apply", "-state-out=elsewhere"),
        ("apply", "-backup=-"),
        ("show", "another.tfplan"),
        ("state pull", "-state=other"),
    ],
)
def test_a_flag_that_is_not_known_to_be_harmless_is_refused(command, written):
    for variable in ("TF_CLI_ARGS", f"TF_CLI_ARGS_{command.replace(' ', '_')}"):
        with pytest.raises(TrueupError, match=f"^{variable} "):
            known_flags({variable: written}, command.split())


@pytest.mark.parametrize(
    ("command", "written", "passed"),
    [
        ("plan", "-var 'a=-target b' --var-file=x", ["-var=a=-target b", "-var-file=x"]),
        ("plan", "-parallelism 30 -lock-timeout=5m", ["-parallelism=30", "-lock-timeout=5m"]),
        ("plan", "-no-color -input=false -refresh=true -out plan.bin -detailed-exitcode", []),
        ("plan", "-lock=true -compact-warnings", []),
        ("apply", "-lock=false -auto-approve", []),
        ("init", "-upgrade -backend-config=a=b", ["-upgrade", "-backend-config=a=b"]),
        ("show", "-parallelism=30", []),
    ],
)
def test_common_flags_keep_working(command, written, passed):
    assert known_flags({"TF_CLI_ARGS": written}, [command]) == passed


def test_a_command_gets_only_its_own_flags():
    env = {"TF_CLI_ARGS_apply": "-target=a.b", "TF_CLI_ARGS": "-var a='1;2'", "HOME": "/home"}
    given = with_flags(env, ["plan", "-json"], ["-var=b=2"])
    assert given.keys() == {"HOME", "TF_CLI_ARGS_plan"}
    assert shlex.split(given["TF_CLI_ARGS_plan"]) == ["-var=a=1;2", "-var=b=2"]


@pytest.mark.parametrize("written", ["-token=hunter2", "-var a= hunter2", "-var 'a=hunter2"])
def test_a_refusal_quotes_no_value(written):
    with pytest.raises(TrueupError) as refusal:
        known_flags({"TF_CLI_ARGS": written}, ["plan"])
    assert "hunter2" not in str(refusal.value)
