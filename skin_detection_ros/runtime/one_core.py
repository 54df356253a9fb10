"""Keeping a frame's work on the calling thread."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController().select(user_api="blas")


@contextmanager
def one_core() -> Iterator[None]:
    """OpenCV's and BLAS's threads spin after each small job, which costs more than they save."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(0)  # unlike 1, this does not end the threads, so it is quick to undo
    try:
        with _BLAS.limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(threads)
