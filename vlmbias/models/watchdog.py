"""Runs a server, and ends it and its children when standard input closes.

That also happens when the run is killed outright, where no clean-up of its own would run.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_GRACE_SECONDS = 10


def main(command: list[str]) -> int:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    over = threading.Event()

    def watch_the_run() -> None:
        os.read(0, 1)
        over.set()

    # A job scheduler signals every process, and the server must not lose its keeper first.
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    threading.Thread(target=watch_the_run, daemon=True).start()
    while server.poll() is None and not over.wait(0.1):
        pass
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(server.pid, signal.SIGTERM)
        server.wait(_GRACE_SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    code = server.wait()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
