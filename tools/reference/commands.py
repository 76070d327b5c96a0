"""Every command, with its arguments and an example."""

import inspect
from collections.abc import Iterator

from cyclopts import App, Argument

from tools.reference.markdown import GENERATED, codes, page, table
from trueup.cli.app import build
from trueup.cli.examples import examples_of

_INTRODUCTION = f"""# Commands

{GENERATED} Results go to stdout, and progress to stderr.

[Exit codes](exit-codes.md) and [environment variables](environment.md) have pages of their own."""


def commands(app: App, path: str = "") -> Iterator[tuple[str, App]]:
    """Each command that can be run, under its first name."""
    if path and app.default_command:
        yield path, app
    seen = set()
    for name in app:
        if not name.startswith("-") and id(app[name]) not in seen:
            seen.add(id(app[name]))
            yield from commands(app[name], f"{path} {name}".strip())


def text() -> str:
    root = build()
    sections = [_INTRODUCTION]
    for path, app in commands(root):
        arguments = app.assemble_argument_collection(
            default_parameter=root.default_parameter, parse_docstring=True
        )
        rows = [_row(argument) for argument in arguments if argument.show and not argument.children]
        about = (inspect.getdoc(app.default_command) or "").partition("\n\nParameters\n")[0]
        sections += [
            f"## trueup {path}",
            about,
            "\n".join(["```sh", *examples_of(path), "```"]),
            table(("argument", "meaning"), rows) if rows else "",
        ]
    return page(*sections)


def _row(argument: Argument) -> tuple[str, str]:
    said = [argument.parameter.help or ""]
    if choices := argument.get_choices():
        said.append(f"One of {codes(choices)}.")
    default = argument.field_info.default
    if argument.required:
        said.append("Required.")
    elif default and default is not argument.field_info.empty:
        said.append(f"Default: `{default}`.")
    return codes(argument.names), " ".join(said)
