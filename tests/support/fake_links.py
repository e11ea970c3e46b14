"""What lies between `record` and a fake board: a USB port that resets, and TCP servers."""

import os
import select
import socket
import threading
import time
from pathlib import Path


def plug_in(board, name):
    """Makes the link by which udev names a USB port."""
    Path(name).unlink(missing_ok=True)
    Path(name).symlink_to(board.port)


class Server:
    """Connects each client to the pty of the next of `boards`, until that board goes off.

    With `input_room` it is older OpenOCD's RTT server: what does not fit the target's input buffer
    is discarded, and the target empties that buffer every `POLL_SECONDS`."""

    POLL_SECONDS = 0.01

    def __init__(self, *boards, input_room=None):
        self.boards, self.input_room, self.discarded = boards, input_room, 0

    def __enter__(self):
        self.listener, self.is_on = socket.create_server(("127.0.0.1", 0)), True
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.thread = threading.Thread(target=self.run)
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.is_on = False
        self.thread.join()

    def is_readable(self, source):
        return select.select([source], [], [], 0)[0]

    def run(self):
        with self.listener:
            for board in self.boards:
                while self.is_on and not self.is_readable(self.listener):
                    time.sleep(self.POLL_SECONDS)
                if self.is_on:
                    with self.listener.accept()[0] as client:
                        self.copy(client, board)

    def copy(self, client, board):
        try:
            while self.is_on and board.is_on:
                time.sleep(self.POLL_SECONDS)
                if self.is_readable(client):
                    data = client.recv(4096)
                    taken = data[: self.input_room]
                    self.discarded += len(data) - len(taken)
                    os.write(board.slave, taken)
                if self.is_readable(board.slave):
                    client.sendall(os.read(board.slave, 65536))
        except OSError:
            pass  # one of the two ends has gone
