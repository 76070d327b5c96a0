"""Plant a canary in each string attribute of every listed AWS type and family, and count leaks.

Usage: python -m tools.secret_sweep

The attributes come from the real provider's schema. It exits 1 if any canary got out.
"""

import sys
import tempfile
from pathlib import Path

from tests.support.provider_schemas import resource_schemas
from tests.support.secret_sweep import sweep
from trueup.aws.services import FAMILIES, LISTINGS


def main():
    every = resource_schemas("aws")
    families = {name: f.resource_type for name, f in FAMILIES.items() if f.resource_type in every}
    schemas = {kind: every[kind] for kind in sorted({*LISTINGS, *families.values()} & every.keys())}
    with tempfile.TemporaryDirectory() as folder:
        swept = sweep(Path(folder), schemas, families)
    print(f"{len(swept.planted)} canaries in {len(schemas)} types and {len(families)} families")
    for evidence, number in swept.evidence.most_common():
        print(f"{number:6}  caught by {evidence}")
    leaks = swept.leaks()
    for way, text in swept.written.items():
        print(f"{len(leaks.get(way, ())):6}  in {len(text):,} characters of {way}")
    return 1 if leaks else 0


if __name__ == "__main__":
    sys.exit(main())
