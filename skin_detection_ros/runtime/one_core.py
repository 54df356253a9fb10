"""Limiting OpenCV and BLAS to one thread during a frame."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_core() -> Iterator[None]:
    """Their worker threads busy-wait after each small job, which costs more than they save."""
    threads = cv2.getNumThreads()
    threaded = [(blas, count) for blas in _BLAS if (count := blas.num_threads) > 1]
    cv2.setNumThreads(0)  # unlike 1, this does not end the threads, so it is quick to undo
    for blas, _ in threaded:
        blas.set_num_threads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
        for blas, count in threaded:
            blas.set_num_threads(count)
