"""Running a node as a process, with a clean exit on Ctrl-C or SIGTERM."""

import importlib
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError, remedy_for
from ..io.files import cache_folder, can_write

_SYNTAX = (
    "A parameter file needs the layout of config/hand.yaml, indented with spaces. In a list, write "
    "every number with a decimal point."
)


def run_node(executable: str) -> int:
    """Spin the node that `create()` makes in this package's module of that name."""
    # Importing and compiling can't be interrupted cleanly, and leave nothing to clean up.
    _on_signal(lambda: os._exit(0))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not can_write(Path(os.environ.get("ROS_HOME") or os.path.expanduser("~/.ros"), "log")):
        os.environ.setdefault("ROS_LOG_DIR", str(cache_folder() / "log"))
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    try:
        module = importlib.import_module(f"{__package__}.{executable}")
    except ModuleNotFoundError as error:
        print(f"{executable}: {remedy_for(error)}", file=sys.stderr)
        return 1
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        print(f"{executable}: {error}\n{_SYNTAX}", file=sys.stderr)
        return 1
    node = None
    try:
        node = module.create()
        stops: list[bool] = []
        _on_signal(lambda: stops.append(True))
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not stops:
            executor.spin_once(timeout_sec=0.1)
    except InputError as error:
        print(f"{executable}: {error}", file=sys.stderr)
        return 1
    except EOFError:  # a source that does not loop has ended
        pass
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        if node is not None:
            node.destroy_node()
        rclpy.shutdown()
    return 0


def _on_signal(action: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: action())
