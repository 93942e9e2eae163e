"""A relay on loopback that breaks a connection at a chosen point of its traffic."""

import select
import socket
import struct
import threading
from contextlib import suppress


class Cutter:
    """Passes on what either side says, and counts their turns at speaking."""

    def __init__(self, target):
        self._target, self.port = target, 0
        self._listener, self._open = None, set()
        self._passing = threading.Condition()
        self.plan()
        self.listen()

    def plan(self, turn=None, share=0.0, reset=False):
        """Cut once, in that turn, when this share of its first packet has passed."""
        self.turns, self.has_cut, self._plan, self._speaker = 0, False, (turn, share, reset), None

    def settle(self):
        """Wait for a client's farewell to pass, which it does not wait for itself."""
        with self._passing:
            self._passing.wait_for(lambda: not select.select(self._open, [], [], 0)[0], 5)

    def listen(self):
        if not self._listener:
            self._listener = socket.create_server(("127.0.0.1", self.port))
            self.port = self._listener.getsockname()[1]
            self._accepting = threading.Thread(target=self._accept, daemon=True)
            self._accepting.start()

    def refuse(self):
        """Take no connection until `listen`."""
        for each in (self._listener, *self._open):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._accepting.join()
        self._listener.close()
        self._listener, self.has_cut = None, True

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client):
        with client, socket.create_connection(("127.0.0.1", self._target)) as server:
            with self._passing:
                self._open.add(client)
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while client in self._open:
                source = select.select([client, server], [], [])[0][0]
                with self._passing:
                    goes_on = False
                    with suppress(OSError):
                        goes_on = self._pass_on(source, client, server)
                    if not goes_on:
                        self._open.remove(client)
                    self._passing.notify_all()

    def _pass_on(self, source, client, server):
        if not (data := source.recv(65536)):
            return False
        self.turns += source is not self._speaker
        (turn, share, reset), self._speaker = self._plan, source
        if cuts := turn == self.turns - 1 and not self.has_cut:
            data, self.has_cut = data[: int(len(data) * share)], True
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        (server if source is client else client).sendall(data)
        return not cuts
