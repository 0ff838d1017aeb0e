"""UDP sockets that never wait. They take numeric addresses, since looking a name up may."""

import socket
from contextlib import suppress
from ipaddress import ip_address

from ..core.errors import SurefootError
from . import LOOPBACK, PORT

_LARGEST_PACKET = 65_535  # Bytes
_BUFFER = 2**20  # Bytes that the system may hold while Blender is busy: seconds of packets.
_MOST_A_POLL = 256  # Packets, so that a flood cannot hold up the window.


class _Socket:
    def __init__(self, address: str, port: int) -> None:
        try:
            host = ip_address(LOOPBACK if address.strip() in ("", "localhost") else address.strip())
        except ValueError:
            raise SurefootError(
                f'"{address}" is no IP address. This computer is {LOOPBACK}.'
            ) from None
        if not 0 <= port <= 65_535:
            raise SurefootError(f"The port is {port}, and must be 65535 at most.")
        self.host, self.port = str(host), port
        self._socket = socket.socket(
            socket.AF_INET6 if host.version == 6 else socket.AF_INET, socket.SOCK_DGRAM
        )

    def __str__(self) -> str:
        return f"{self.host}, port {self.port}"

    def close(self) -> None:
        self._socket.close()


class Listener(_Socket):
    """Only this computer can reach the default address. Port 0 picks a free one."""

    def __init__(self, address: str = LOOPBACK, port: int = PORT) -> None:
        super().__init__(address, port)
        try:
            self._socket.bind((self.host, port))
        except OSError as error:
            self.close()
            raise SurefootError(
                f"Cannot listen on {self}: {error.strerror}. Give an address of this computer, "
                "and a port that no other program is using."
            ) from error
        self.port = self._socket.getsockname()[1]
        self._socket.setblocking(False)
        with suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER)

    def packets(self) -> list[bytes]:
        """Those that have come since the last call."""
        packets: list[bytes] = []
        with suppress(OSError):  # Raised when there are no more.
            while len(packets) < _MOST_A_POLL:
                packets.append(self._socket.recv(_LARGEST_PACKET))
        return packets


class Sender(_Socket):
    def send(self, packet: bytes) -> None:
        try:
            self._socket.sendto(packet, (self.host, self.port))
        except OSError as error:
            raise SurefootError(
                f"Cannot send to {self}: {error.strerror}. Check the address and the port."
            ) from error
