"""Record the plans in tests/unit/scan/recorded again, with the real engine and the emulator.

Run as `python -m tools.record_plans`, after the pinned engine or provider has changed.
"""

import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from tests.support import REPOSITORY
from tests.support.estate import Estate
from trueup.demo.lab import start_lab
from trueup.demo.tools import OPENTOFU

FOLDER = REPOSITORY / "tests" / "unit" / "scan" / "recorded"
CODE = """
resource "aws_cloudwatch_log_group" "audit" {
  name              = "audit"
  retention_in_days = 365
}
resource "aws_iam_user" "deploy" { name = "deploy" }
"""
# Each plan's name, the retention that the cloud then has, and the plan's flags.
PLANS = (
    ("drifted", 1, ()),
    ("not-refreshed", 1, ("-refresh=false",)),
    ("targeted", 1, ("-target=aws_iam_user.deploy",)),
    ("put-right", 365, ()),
)


def main() -> None:
    with (
        start_lab(OPENTOFU) as lab,
        mock.patch.dict(os.environ, lab.env, clear=True),
        tempfile.TemporaryDirectory() as folder,
    ):
        estate = Estate(Path(folder))
        estate.deploy(".", CODE)
        for name, days, flags in PLANS:
            lab.client("logs").put_retention_policy(logGroupName="audit", retentionInDays=days)
            estate.run_engine(".", "plan", "-out=saved", *flags)
            shown = estate.run_engine(".", "show", "-json", "saved").stdout
            (FOLDER / f"{name}.json").write_text(json.dumps(json.loads(shown)) + "\n")


if __name__ == "__main__":
    main()
