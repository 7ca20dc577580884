"""Where the `symcheck` program starts. Most of a short run goes into imports, so its worker starts before any."""

import gc
import sys


def run() -> None:
    gc.set_threshold(20_000, 100, 20)  # imports and terms make many objects and little garbage
    words = sys.argv[1:]
    needs_worker = words[:1] in (["prove"], ["demo"]) or any(word.endswith(".claims") for word in words)
    if needs_worker and "--help" not in words:  # a page is refereed without workers
        from symcheck.checking.pool import warm_up

        warm_up()
    from symcheck.cli import main

    try:
        main()
    finally:
        gc.freeze()  # or Python would go through all of them again as it exits


if __name__ == "__main__":
    run()
