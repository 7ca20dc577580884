import ctypes
import math
import os
import subprocess
import sys
import time
from functools import partial

import pytest

from symcheck.workers import JobCrash, JobTimeout, Worker, map_jobs


def test_results_exceptions_and_prints_keep_the_process():
    with Worker() as worker:
        process = worker.run(os.getpid)
        assert worker.run(os.write, 1, b"noise\n") == 6
        assert worker.run(os.write, 2, b"x" * 1000) == 1000
        with pytest.raises(ValueError, match="domain|nonnegative"):
            worker.run(math.sqrt, -1)
        assert worker.run(bytes, 5_000_000) == bytes(5_000_000)
        assert worker.run(os.getpid) == process != os.getpid()


def test_a_lost_worker_is_replaced_and_set_up_again(tmp_path):
    with Worker(partial(os.chdir, tmp_path)) as worker:
        with pytest.raises(JobTimeout):
            worker.run(time.sleep, 60, seconds=0.05)
        with pytest.raises(JobCrash, match="exit code 7"):
            worker.run(os._exit, 7)
        with pytest.raises(JobCrash, match="(?i)fatal"):
            worker.run(ctypes.string_at, 0) if sys.platform != "win32" else worker.run(os.abort)
        assert tmp_path.samefile(worker.run(os.getcwd))


def test_a_runaway_job_costs_only_its_own_result():
    results = dict(map_jobs(pow, [(2, 3), (10, 10**10), (3, 2)], seconds=1, processes=2))
    assert (results[0], type(results[1]), results[2]) == (8, JobTimeout, 9)


def test_a_job_that_raises_ends_the_map():
    with pytest.raises(ZeroDivisionError):
        list(map_jobs(divmod, [(1, 0)]))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_busy_worker_dies_with_its_parent(tmp_path):
    os.mkfifo(tmp_path / "held")
    script = (
        "import os, time; from symcheck.workers import Worker\n"
        "worker = Worker(); worker.run(os.open, 'held', os.O_WRONLY); print(flush=True); worker.run(time.sleep, 600)"
    )
    with (
        subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as parent,
        open(tmp_path / "held") as held,
    ):
        parent.stdout.readline()
        parent.kill()
        assert held.read() == ""  # returns once the worker's end is closed
