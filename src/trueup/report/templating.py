"""`environment` loads a package's HTML templates, with the shared theme and escaping on."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from trueup.model.clock import timestamp
from trueup.model.text import counted


def environment(package: str) -> Environment:
    pages = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("trueup.report")]),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    pages.filters.update(timestamp=timestamp, counted=counted, prose=prose, digits="{:,}".format)
    pages.globals["axis_top"] = axis_top
    return pages


def prose(text: object) -> Markup:
    """What stands between backticks becomes code."""
    parts = enumerate(str(text).split("`"))
    return Markup().join(Markup("<code>%s</code>") % p if n % 2 else escape(p) for n, p in parts)


def axis_top(highest: int) -> int:
    """A round number with a whole half, for the middle line."""
    steps = (step * int(10**power) for power in range(12) for step in (2, 4, 6, 8, 10))
    return next(top for top in steps if top >= highest)
