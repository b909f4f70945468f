"""How jobs are shared between threads."""

from threading import Event

import pytest

from crosscheck.datasets.workshop import Workshop


@pytest.fixture
def workshop(tmp_path, monkeypatch):
    monkeypatch.setattr("crosscheck.datasets.workshop.usable_cores", lambda: 2)
    return Workshop(tmp_path, None)


def test_a_long_job_holds_up_none_of_a_list(workshop):
    last_is_done = Event()

    def work(job):
        if job == 19:
            last_is_done.set()
        return job if job or last_is_done.wait(30) else "held up"

    assert list(workshop.each(work, range(20))) == list(range(20))


def test_a_fault_leaves_the_rest_undone(workshop):
    begun = []

    def work(job):
        begun.append(job)
        if not job:
            raise ValueError
        Event().wait(0.05)

    with pytest.raises(ValueError):
        list(workshop.each(work, range(500)))
    assert len(begun) < 500
