"""Commands that report on drift and prevent it."""

_HERE = "trueup.cli.govern"

COMMANDS: tuple[tuple[str, str, str], ...] = (
    ("report", f"{_HERE}.report:report", "Say whether drift is growing or shrinking, and why."),
    ("recovery", f"{_HERE}.report:recovery", "List how a rebuild would differ from what runs."),
    ("guardrails", f"{_HERE}.guardrails:app", "Generate policies that prevent drift."),
)
