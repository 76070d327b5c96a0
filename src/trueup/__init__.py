"""Find where a cloud has drifted from its infrastructure code, and put it right."""

from trueup.api import scan_folder, scan_plan
from trueup.model.errors import TrueupError

__all__ = ["TrueupError", "scan_folder", "scan_plan"]
