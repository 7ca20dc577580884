"""Jobs in worker processes that can be killed, with neither `fork` nor signal handlers.

A worker is a fresh interpreter that trades pickles with its parent over pipes. Unlike `multiprocessing`, it never
imports the parent's `__main__`, so it works from unguarded scripts, notebooks and pytest-xdist.
"""

import contextlib
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from queue import Empty, SimpleQueue
from typing import IO, Any, Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Helper = TypeVar("Helper", bound=contextlib.AbstractContextManager[Any, None])

_BOOT = "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; from symcheck.workers import serve; serve()"
_GREETING = b"symcheck worker\n"
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class JobLost(Exception):
    """The job neither returned nor raised. Its worker is gone, and the next job starts another."""


class JobTimeout(JobLost):
    pass


class JobCrash(JobLost):
    pass


def core_count() -> int:
    """`PYTHON_CPU_COUNT` overrides it, as in Python 3.13."""
    if (stated := os.environ.get("PYTHON_CPU_COUNT", "")).isdecimal() and int(stated):
        return int(stated)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    """Runs one job at a time. `setup` runs first in each new process, outside any job's time limit."""

    def __init__(self, setup: Callable[[], object] | None = None, setup_seconds: float = 120.0) -> None:
        self._setup, self._setup_seconds = setup, setup_seconds
        self._process: _Process | None = None
        self._is_set_up = self._closed = False
        self._lock = threading.Lock()

    def run(self, function: Callable[..., Result], *args: Any, seconds: float | None = None) -> Result:
        """`function(*args)` in the worker. Raises what the job raises, `JobTimeout` or `JobCrash`."""
        process = self._ready_process()
        result: Result = process.call(function, args, seconds)
        return result

    def start(self) -> None:
        """Start and set up the process now, unless it is running."""
        self._ready_process()

    def launch(self) -> "_Process":
        """Start the process, unless it is running, and do not wait for it."""
        with self._lock:
            if self._closed:
                raise JobCrash("the worker is closed")
            if not (self._process and self._process.alive):
                self._process, self._is_set_up = _Process(), False
            return self._process

    def _ready_process(self) -> "_Process":
        process = self.launch()
        if not self._is_set_up:
            try:
                process.call(self._setup or int, (), self._setup_seconds)
            except BaseException:
                process.kill()
                raise
            self._is_set_up = True
        return process

    def close(self) -> None:
        """Kill the process, at once and for good. Any thread may call this."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def map_jobs(
    function: Callable[..., Result],
    jobs: Sequence[tuple[Any, ...]],
    seconds: float | None = None,
    setup: Callable[[], object] | None = None,
    processes: int | None = None,
) -> Generator[tuple[int, Result | JobLost]]:
    """Yield `(index, function(*jobs[index]))` as jobs end, on all cores.

    A job that overruns `seconds` or kills its process yields a `JobLost`. One that raises ends the map with its
    exception. The workers are killed when the generator ends or is closed.
    """

    def run(worker: Worker, args: tuple[Any, ...]) -> Result | JobLost:
        try:
            return worker.run(function, *args, seconds=seconds)
        except JobLost as lost:
            return lost

    return share_out(run, jobs, [Worker(setup) for _ in range(processes or core_count())])


def share_out(
    task: Callable[[Helper, Item], Result], items: Sequence[Item], workers: Sequence[Helper]
) -> Generator[tuple[int, Result]]:
    """Yield `(index, task(worker, items[index]))` as tasks end. They start in order, in a thread for each worker.

    The workers are context managers, which are left when the generator ends or is closed.
    """
    waiting = deque(enumerate(items))
    done: SimpleQueue[tuple[int, Any, BaseException | None]] = SimpleQueue()

    def feed(worker: Helper) -> None:
        while True:
            try:
                index, item = waiting.popleft()
            except IndexError:
                return
            try:
                done.put((index, task(worker, item), None))
            except BaseException as error:
                done.put((index, None, error))
                return

    with contextlib.ExitStack() as stack:
        for worker in workers[: len(items)]:
            threading.Thread(target=feed, args=(stack.enter_context(worker),), daemon=True).start()
        stack.callback(waiting.clear)
        for _ in items:
            index, result, error = _take(done, None)
            if error:
                raise error
            yield index, result


def _take(queue: SimpleQueue[Result], seconds: float | None) -> Result:
    """The next item, or `Empty`. It waits in slices because Ctrl-C does not interrupt a wait on Windows."""
    left = float("inf") if seconds is None else seconds
    while left > 0.25:
        with contextlib.suppress(Empty):
            return queue.get(timeout=0.25)
        left -= 0.25
    return queue.get(timeout=max(left, 0))


class _Process:
    """The parent's end of one worker process."""

    def __init__(self) -> None:
        # Workers already fill the cores, so each gets one BLAS thread unless the user has chosen a number.
        threads = {} if os.environ.keys() & set(_THREAD_SETTINGS) else dict.fromkeys(_THREAD_SETTINGS, "1")
        self._child: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | threads,
            start_new_session=True,  # so that what a job starts can be ended with it
        )
        self.alive = True
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        self._last_words = b""
        self._listener = threading.Thread(target=self._keep_last_words, daemon=True)
        self._listener.start()
        threading.Thread(target=self._collect_replies, daemon=True).start()

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], seconds: float | None) -> Any:
        job = pickle.dumps((function, args, seconds), pickle.HIGHEST_PROTOCOL)
        try:
            with contextlib.suppress(OSError, ValueError):  # a dead worker shows in its replies
                _send(self._child.stdin, job)
            reply = _take(self._replies, seconds)
            if reply is None:
                raise self._cause_of_death()
        except BaseException as error:
            self.kill()
            if isinstance(error, Empty):
                raise JobTimeout(f"no answer within {seconds:.3g} s") from None
            raise
        result, raised = pickle.loads(reply)
        if raised:
            raise raised
        return result

    def kill(self) -> None:
        if self.alive:
            _kill_group(self._child.pid)
        self.alive = False
        self._child.kill()
        self._child.wait()
        with contextlib.suppress(OSError):
            self._child.stdin.close()

    def _cause_of_death(self) -> JobLost:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        if hasattr(signal, "SIGPROF") and self._child.returncode == -signal.SIGPROF:
            return JobTimeout("it used up its processor time")
        self._listener.join(0.2)
        lines = self._last_words.decode(errors="replace").strip().splitlines()
        fatal = [line for line in lines if "fatal" in line.lower()] or lines[-1:]
        return JobCrash("; ".join([f"the process ended with exit code {self._child.returncode}", *fatal[-1:]]))

    def _collect_replies(self) -> None:
        with self._child.stdout as pipe:
            # Start-up hooks such as sitecustomize may print before the worker has the pipe to itself.
            if any(line.endswith(_GREETING) for line in pipe):
                while reply := _receive(pipe):
                    self._replies.put(reply)
        self._replies.put(None)

    def _keep_last_words(self) -> None:
        with self._child.stderr as pipe:
            while chunk := pipe.read1():
                self._last_words = (self._last_words + chunk)[-16384:]


def _kill_group(leader: int) -> None:
    """End a worker and all the processes that its jobs started, on systems that have process groups."""
    with contextlib.suppress(AttributeError, OSError):
        os.killpg(leader, signal.SIGKILL)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if 0 < size == len(message) else None


@contextlib.contextmanager
def watchdog(seconds: float) -> Generator[None]:
    """For a job: ends its worker after so much processor time, which other busy processes do not use up."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def serve() -> None:
    """The worker's main loop."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    faulthandler.enable(2, all_threads=False)
    jobs: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        while job := _receive(requests):
            jobs.put(job)
        _kill_group(os.getpid())  # the parent is gone
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        replies.write(_GREETING)
        while True:
            _send(replies, _answer(jobs.get()))
    finally:
        os._exit(1)  # Ctrl-C or a closed pipe: no thread that a job started may keep the process alive


def _answer(job: bytes) -> bytes:
    try:
        function, args, seconds = pickle.loads(job)
        if seconds is not None and seconds < 1e6:
            # A job that holds the GIL keeps `listen` from seeing the parent die; this watchdog needs no GIL.
            faulthandler.dump_traceback_later(2 * seconds + 5, exit=True, file=2)
        return pickle.dumps((function(*args), None), pickle.HIGHEST_PROTOCOL)
    except (Exception, SystemExit) as error:
        story = traceback.format_exc()
        try:
            error.add_note(f"In the worker:\n{story}")
            reply = pickle.dumps((None, error if isinstance(error, Exception) else JobCrash(f"it called {error!r}")))
            pickle.loads(reply)
        except Exception:
            return pickle.dumps((None, RuntimeError(story)))
        return reply
    finally:
        faulthandler.cancel_dump_traceback_later()
