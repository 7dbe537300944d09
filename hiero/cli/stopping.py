"""Ending promptly on Ctrl-C or SIGTERM, even while native code holds up Python's own handling of the signal."""

import os
import signal
import socket
import threading
import time
from types import FrameType

from hiero.core.atomic import discard_unfinished

_GRACE_SECONDS = 0.6  # for the command to unwind by itself


def _terminate(number: int, frame: FrameType | None) -> None:
    raise SystemExit(128 + number)


def _watch(arrivals: socket.socket, sender: socket.socket) -> None:
    """A command with a handler of its own, such as the server, is left to it."""
    number = arrivals.recv(1)[0]
    while signal.getsignal(number) not in (signal.default_int_handler, _terminate):
        number = arrivals.recv(1)[0]
    time.sleep(_GRACE_SECONDS)
    discard_unfinished()
    os._exit(128 + number)


def stop_on_signals() -> None:
    arrivals, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    signal.signal(signal.SIGTERM, _terminate)
    threading.Thread(target=_watch, args=(arrivals, sender), daemon=True).start()
