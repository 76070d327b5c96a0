"""Call `log_as_json` at start-up, for one masked JSON object a line on stderr."""

import json
import logging
from datetime import UTC, datetime

from trueup.model.secrets.text import mask_strings, mask_text

# These write URLs, and a channel's URL is a secret.
_SILENCED = ("httpx", "httpcore", "apprise", "urllib3")


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": mask_text(record.getMessage()),
            **{name: _masked(fact) for name, fact in getattr(record, "facts", {}).items()},
        }
        if record.exc_info:
            line["exception"] = mask_text(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


def _masked(fact: object) -> object:
    return mask_text(fact) if isinstance(fact, str) else mask_strings(fact)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_AsJson())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("trueup").setLevel(logging.INFO)
    engine = logging.getLogger("dbos")  # with no handler, it would add one that writes plain text
    engine.handlers = [handler]
    engine.propagate = False
    engine.setLevel(logging.WARNING)
    for name in _SILENCED:
        logging.getLogger(name).setLevel(logging.CRITICAL)
