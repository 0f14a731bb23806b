"""Ctrl-C and SIGTERM stop the command promptly, whatever it is doing."""

import os
import signal
import socket
import threading
import time
from typing import NoReturn

INTERRUPTED = 130
GRACE_SECONDS = 2
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupted(BaseException):
    """Not a `KeyboardInterrupt`, which scikit-learn's MLP catches, to return a half-trained model."""


def stop_on_signals() -> None:
    """Raise `Interrupted` on a signal. Python holds that back during a long fit in C, so a thread stands by to exit."""
    listening, waking = socket.socketpair()
    waking.setblocking(False)
    signal.set_wakeup_fd(waking.detach(), warn_on_full_buffer=False)
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is for a shell's background job
            signal.signal(number, _interrupt)
    threading.Thread(target=_stand_by, args=(listening,), daemon=True).start()


def _interrupt(*details: object) -> NoReturn:
    raise Interrupted


def _stand_by(listening: socket.socket) -> None:
    while listening.recv(1)[0] not in _SIGNALS:
        pass
    time.sleep(GRACE_SECONDS)
    os._exit(INTERRUPTED)  # as safe as a kill: files are replaced whole, and other processes end with their pipes
