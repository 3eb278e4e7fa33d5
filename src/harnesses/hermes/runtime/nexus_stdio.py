"""Stands between Hermes and its client, on the descriptors, so that it needs nothing of Hermes but its protocol."""

import atexit
import contextlib
import json
import os
import select
import threading


class Stdio:
    """Each filter gets the frames of one direction, and returns whether to pass one on."""

    def __init__(self, from_client, from_hermes):
        self.from_client, self.from_hermes = from_client, from_hermes
        self.client_in, self.client_out = open(os.dup(0), "rb"), open(os.dup(1), "wb")
        stdin, hermes_in = os.pipe()
        self.hermes_out, stdout = os.pipe()
        for end, number in ((stdin, 0), (stdout, 1)):
            os.dup2(end, number)
            os.close(end)
        os.set_blocking(self.hermes_out, False)
        self.hermes_in = open(hermes_in, "wb")
        self.unfinished = bytearray()
        self.writing, self.reading = threading.RLock(), threading.RLock()

    def start(self):
        for pump in (self._pump_client, self._pump_hermes):
            threading.Thread(target=pump, daemon=True).start()
        atexit.register(self._drain)

    def to_hermes(self, frame):
        with self.writing:
            _write(self.hermes_in, _encode(frame))

    def to_client(self, *frames):
        with self.reading:
            _write(self.client_out, b"".join(map(_encode, frames)))

    @contextlib.contextmanager
    def in_order(self):
        """The block runs after all that Hermes has written so far has been passed on."""
        with self.reading:
            self._drain()
            yield

    def _pump_client(self):
        with self.hermes_in, contextlib.suppress(OSError):
            for line in self.client_in:
                if _passes(self.from_client, line):
                    with self.writing:
                        _write(self.hermes_in, line)

    def _pump_hermes(self):
        while select.select([self.hermes_out], [], []) and self._drain():
            pass

    def _drain(self):
        """Returns whether Hermes's output is still open."""
        with self.reading, contextlib.suppress(BlockingIOError):
            while chunk := os.read(self.hermes_out, 1 << 16):
                self.unfinished += chunk
                if b"\n" in chunk:
                    *lines, self.unfinished = self.unfinished.split(b"\n")
                    for line in lines:
                        if _passes(self.from_hermes, line):
                            _write(self.client_out, line + b"\n")
            return False
        return True


def _passes(wanted, line):
    try:
        return wanted(json.loads(line))
    except Exception:
        return True  # What Nexus cannot read is between Hermes and its client.


def _encode(frame):
    return (json.dumps({"jsonrpc": "2.0", **frame}, default=str) + "\n").encode()


def _write(stream, data):
    with contextlib.suppress(OSError, ValueError):  # The other end has gone, and Hermes is about to follow.
        stream.write(data)
        stream.flush()
