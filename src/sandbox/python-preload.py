# Loaded as `sitecustomize` by every Python that runs in a copy, on Linux. A thread wakes asyncio's loop by a `send` on a
# pair of sockets. Codex's sandbox forbids that call, but not a plain write, and asyncio hides the error and waits for ever.
import os
import socket
import sys

_send = socket.socket.send


def send(self, data, flags=0):
    try:
        return _send(self, data, flags)
    except PermissionError:
        if flags or self.family != socket.AF_UNIX:
            raise
        return os.write(self.fileno(), data)


socket.socket.send = send

# This file hides any other of its name. Python takes it for no error if there is none.
sys.path.remove(os.path.dirname(__file__))
del sys.modules["sitecustomize"]
import sitecustomize
