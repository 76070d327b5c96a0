"""What a worker's caches drop is freed, so its memory does not grow with the number of accounts."""

import subprocess
import sys

# Like AWS clients: each account makes 100,000 objects in cycles, and a cache keeps the last five.
SCRIPT = """
import collections, gc, weakref
from trueup.service.process import tune_garbage_collection

class Clients:
    def __init__(self):
        self.parts = [[self] for _ in range(100_000)]

gc.set_threshold(50_000)  # as the command line does
tune_garbage_collection()
cache, alive, most = collections.deque(maxlen=5), weakref.WeakSet(), 0
for _ in range(40):
    cache.append(Clients())
    alive.add(cache[-1])
    most = max(most, len(alive))
print(most)
"""


def test_clients_that_left_the_cache_do_not_pile_up():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True)
    assert int(done.stdout) <= 15
