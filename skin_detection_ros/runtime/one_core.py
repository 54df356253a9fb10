"""Limiting OpenCV and BLAS to one thread during a frame."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_core() -> Iterator[None]:
    """Their worker threads busy-wait after each small job, which costs more than they save."""
    threaded = [(blas.set_num_threads, n, 1) for blas in _BLAS if (n := blas.num_threads) > 1]
    if (count := cv2.getNumThreads()) > 1:
        threaded.append((cv2.setNumThreads, count, 0))  # unlike 1, 0 keeps the threads alive
    for set_threads, _, single in threaded:
        set_threads(single)
    try:
        yield
    finally:
        for set_threads, count, _ in threaded:
            set_threads(count)
