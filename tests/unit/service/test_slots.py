"""A worker tells DBOS when to look for jobs, since DBOS itself polls only now and then."""

import threading
from queue import Queue
from types import SimpleNamespace

import pytest

from trueup.service.jobs import queues

NEVER = 3600


@pytest.fixture
def looks(monkeypatch):
    woken = Queue()
    monkeypatch.setattr(queues.DBOS, "wake_queue", woken.put)
    return woken


@pytest.fixture
def slots():
    context = SimpleNamespace(config=SimpleNamespace(jobs=4), stop=threading.Event())
    yield queues._Slots(context)
    context.stop.set()


def test_free_slots_are_filled_at_once(slots, looks, monkeypatch):
    monkeypatch.setattr(queues, "_LONE_SLOT_SECONDS", NEVER)
    with slots.taken("routine"), slots.taken("routine"):
        with slots.taken("routine"):
            assert slots.in_use() == 3
        assert looks.get(timeout=30) == "routine"


def test_a_lone_slot_is_filled_though_no_other_job_ends(slots, looks, monkeypatch):
    monkeypatch.setattr(queues, "_LONE_SLOT_SECONDS", 0.01)
    monkeypatch.setattr(queues, "_HANDOVER_SECONDS", NEVER)
    with slots.taken("routine"), slots.taken("routine"), slots.taken("routine"):
        with slots.taken("routine"):
            assert looks.empty()
        assert looks.get(timeout=30) == "routine"


def test_a_look_that_came_too_early_is_repeated(slots, looks, monkeypatch):
    monkeypatch.setattr(queues, "_LONE_SLOT_SECONDS", 0.01)
    with pytest.raises(OSError, match="lost"), slots.taken("routine"):
        raise OSError("lost")
    assert [looks.get(timeout=30), looks.get(timeout=30)] == ["routine", "routine"]
    assert slots.in_use() == 0
