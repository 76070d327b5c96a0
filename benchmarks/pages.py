"""How much longer each page of the dashboard takes with 100,000 findings than with 1,000.

Run as `python -m benchmarks.pages`. The findings are made up and saved as a scan saves them.
A request runs the whole application in this process; the two stores take turns.
"""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.busy import fill
from tests.support.dashboard import PAGES, Person, listed_in
from tests.support.decisions import project_with
from tests.support.postgres import run_postgres
from trueup.store.database import Store
from trueup.web.limits import PER_SECOND

SIZES = (1_000, 100_000)
ROUNDS = 21
LIMIT = 3
GROWING = ("/activity",)  # it adds up every change in its period, so it is timed but not limited
FILTERS = (
    "severity=critical",
    "status=resolved",
    "status=any",
    "status=accepted",
    "account=123456789012",
    "category=network&kind=hidden",
    "kind=deleted",
    "workspace=net/3",
    "owner=nobody",
    "overdue=true",
    "q=aws_instance",
    "q=billing",
    "q=aws_instance.web_777&status=any",
    "q=absent",
    "q=billing&status=any",
)


def visitor(store: Store, root: Path, size: int) -> tuple[Person, dict[str, str]]:
    project = project_with(store, root)
    finding = fill(project, size)
    if not store.is_sqlite:  # as autovacuum soon would
        with store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
    person = Person(project)
    paths = {path: path for path in (*PAGES, *(f"/findings?{query}" for query in FILTERS))}
    deep = listed_in(person.get("/findings?severity=low"))[0]
    return person, paths | {
        "/findings/ID": f"/findings/{finding.id}",
        "/audit?subject=ADDRESS": "/audit?subject=aws_instance.web_777",
        "/audit?subject=SHORT_ID": f"/audit?subject={deep[:8]}",
        "/findings?after=ID (far down)": f"/findings?after={deep}",
    }


def seconds_for(person: Person, path: str) -> float:
    time.sleep(1 / PER_SECOND)
    start = time.perf_counter()
    assert person.get(path).status_code == 200, path
    return time.perf_counter() - start


def compare(name: str, urls: list[str], root: Path) -> float:
    print(f"\n{name:44} {SIZES[0]:>8,} {SIZES[1]:>8,}  ratio (medians of {ROUNDS}, in ms)")
    ratios = []
    with ExitStack() as stack:
        stores = [stack.enter_context(Store(url)) for url in urls]
        visitors = [visitor(store, root, size) for store, size in zip(stores, SIZES, strict=True)]
        for person, _ in visitors:
            stack.enter_context(person)
        for page in visitors[0][1]:
            rounds = [[seconds_for(p, paths[page]) for p, paths in visitors] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            if page not in GROWING:
                ratios.append(large / small)
            print(
                f"{page:44} {small * 1000:8.1f} {large * 1000:8.1f}  {large / small:.2f}",
                flush=True,
            )
    return max(ratios)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, run_postgres() as server:
        root = Path(folder)
        worst = max(
            compare("SQLite", [f"sqlite:///{root}/{size}.db" for size in SIZES], root),
            compare("PostgreSQL", [server.new_database() for _ in SIZES], root),
        )
    print(f"\nThe worst ratio is {worst:.2f}; the limit is {LIMIT}.")
    return worst > LIMIT


if __name__ == "__main__":
    sys.exit(main())
