"""Commands for the whole estate."""

_HERE = "trueup.cli.estate"

COMMANDS: tuple[tuple[str, str, str], ...] = (
    ("graph", f"{_HERE}.graph:graph", "Draw which workspaces use which modules and states."),
    ("import", f"{_HERE}.imports:app", "Check that an imported resource came with its children."),
    ("config-rules", f"{_HERE}.config_rules:config_rules", "Map AWS Config's failures to code."),
)
