import threading

from vislib import parallel


def test_only_large_jobs_get_threads():
    together = threading.Barrier(3)

    def work(start, stop):
        if stop - start < 10:
            together.wait(timeout=60)
        return start, stop, threading.get_ident()

    with parallel.threads(3):
        small, large = (parallel.in_strips(work, 10, size=n) for n in (10**4, 10**9))
    assert small == [(0, 10, threading.get_ident())]
    assert [strip[:2] for strip in large] == [(0, 3), (3, 6), (6, 10)]
    assert large[1][2] != threading.get_ident()


def test_strips_inside_strips_do_not_wait_for_each_other():
    def inner(start, stop):
        with parallel.threads(50):
            return sum(parallel.in_strips(lambda a, b: b - a, 100, size=10**9)) * (stop - start)

    with parallel.threads(50):
        assert sum(parallel.in_strips(inner, 100, size=10**9)) == 10_000


def test_strips_inside_strips_share_the_limit():
    def inner(start, stop):
        return parallel.worker_count(10**9)

    with parallel.threads(7):
        assert parallel.in_strips(inner, 3, size=10**9) == [2, 2, 2]
        assert parallel.worker_count(10**9) == 7
