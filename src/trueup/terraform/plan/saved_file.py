"""`read_plans` reads saved `show -json` output, and names whatever else it is given instead."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from trueup.model.errors import TrueupError
from trueup.model.secrets.addresses import mask_addresses

LARGEST = 2 * 2**30
_SHOW = "`tofu plan -out=plan.bin && tofu show -json plan.bin > plan.json` (or terraform)"
_START = re.compile(r"^[ \t]*(?=\{)", re.MULTILINE)
_SPACE = re.compile(r"\s*")
# JSON's escapes for a backslash, a surrogate pair, and what no database takes: a lone half or NUL.
_ESCAPE = re.compile(
    r"\\(?:\\|u(?i:d[89ab]..\\ud[c-f]..)|(?P<refused>u(?i:d[89a-f][0-9a-f]{2}|0000)))"
)
_LISTS = ("resource_changes", "resource_drift")


def read_plans(file: Path) -> list[dict[str, Any]]:
    """Every plan in the file; `-` is standard input. Log lines around them are passed over."""
    return plans_in(read_plan_text(file), str(file))


def read_plan_text(file: Path) -> str:
    if str(file) != "-" and file.stat().st_size > LARGEST:
        raise TrueupError(f"{file} is larger than {LARGEST >> 30} GB")
    data = sys.stdin.buffer.read(LARGEST) if str(file) == "-" else file.read_bytes()
    if data.startswith(b"PK\x03\x04"):
        raise TrueupError(f"{file} is a binary plan; run `tofu show -json {file} > plan.json`")
    return data.decode(json.detect_encoding(data), errors="replace")


def plans_in(text: str, file: str) -> list[dict[str, Any]]:
    """`file` names the text in errors."""
    text = _ESCAPE.sub(_storable_escape, text)
    documents, at = [], 0
    while found := _START.search(text, at):
        at = found.end()
        while text.startswith("{", at):
            try:
                document, at = json.JSONDecoder().raw_decode(text, at)
            except (ValueError, RecursionError) as error:
                cause = "nested too deeply" if isinstance(error, RecursionError) else error
                raise TrueupError(
                    f"{file} is cut short or is not JSON ({cause}); save it again with {_SHOW}"
                ) from None
            if what := _what_else(document):
                raise TrueupError(f"{file} is {what}; make a plan with {_SHOW}")
            documents.append(mask_addresses(document))
            at = _SPACE.match(text, at).end()  # type: ignore[union-attr]
    if not documents:
        what = "holds no JSON plan" if text.strip() else "is empty"
        raise TrueupError(f"{file} {what}; make one with {_SHOW}")
    return documents


def _what_else(document: dict[str, Any]) -> str | None:
    if "@level" in document or "@message" in document:
        return "the event stream of `plan -json`, which holds no attributes"
    if "lineage" in document or "values" in document:
        return "a state file, not a plan"
    if "encrypted_data" in document:
        return "an encrypted binary plan or state file"
    if "provider_schemas" in document:
        return "the providers' schemas, not a plan"
    if not _is_plan(document):
        return "JSON, but not a plan"
    version = str(document.get("format_version", "1"))
    if not re.fullmatch(r"\d+(\.\d+)*", version):
        return f"not a plan as an engine writes it: its format_version is {version[:20]!r}"
    is_known = version.partition(".")[0] in ("0", "1")
    return None if is_known else f"a plan of format {version[:20]}, which is too new"


def _is_plan(document: dict[str, Any]) -> bool:
    """Every plan has `planned_values` or a list of resources, even one that changes nothing."""
    lists = [document[key] for key in _LISTS if document.get(key) is not None]
    if not all(isinstance(entries, list) for entries in lists):
        return False
    return bool(
        lists or document.get("errored") or isinstance(document.get("planned_values"), dict)
    )


def _storable_escape(found: re.Match[str]) -> str:
    """Turn a refused escape into its own spelling, so that two such values still differ."""
    return "\\" + found[0] if found["refused"] else found[0]
