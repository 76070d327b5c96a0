"""Replay answers that others recorded from real AWS: `python -m benchmarks.recordings FOLDER`.

FOLDER holds copies of any of these, at any depth:

- github.com/go-to-k/cdk-real-drift, for `tests/corpus`
- github.com/cloud-custodian/cloud-custodian, for `tests/data/placebo`
- github.com/localstack/localstack, for the `*.snapshot.json` files under `tests/aws`

`--list` also prints each miss.
"""

import argparse
from pathlib import Path

from benchmarks.recordings import answers, corpus

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("folder", type=Path)
parser.add_argument("--list", action="store_true")
options = parser.parse_args()
replayed = [part.report(options.folder, options.list) for part in (corpus, answers)]
if not any(replayed):
    parser.error(f"{options.folder} holds no recordings; --help says what to put there")
