"""A stand-in for `atmos describe`, which answers as Atmos's source and its own test output show."""

import json
import shlex

CONFIG = """
base_path: .
components:
  terraform: {base_path: components/terraform, auto_generate_backend_file: true}
stacks:
  base_path: stacks
  included_paths: ["deploy/**/*"]
  excluded_paths: ["**/_defaults.yaml"]
"""


def component(name, workspace, **sections):
    return {"component": name, "workspace": workspace, "command": "tofu", "vars": {}} | sections


def install_atmos(folder, stacks, **settings):
    """`stacks` has each stack's components by name. Gives the folder, to put on PATH."""
    folder.mkdir(exist_ok=True)
    described = {name: {"components": {"terraform": held}} for name, held in stacks.items()}
    config = {"components": {"terraform": {"auto_generate_backend_file": True} | settings}}
    (folder / "stacks.json").write_text(json.dumps(described))
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "atmos").write_text(
        f'#!/bin/sh\n[ "$1" = describe ] && exec /bin/cat {shlex.quote(str(folder))}/"$2".json\n'
    )
    (folder / "atmos").chmod(0o700)
    return folder
