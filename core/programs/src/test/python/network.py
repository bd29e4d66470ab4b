"""Uses names, interfaces and TCP between machines. The first argument names a case."""

import ctypes
import errno
import fcntl
import struct
import sys
import time
from socket import *

SIOCGIFADDR = 0x8915
SIOCGIFNETMASK = 0x891B
SIOCGIFMTU = 0x8921
PORT = 5000


class Interface(ctypes.Structure):
    pass


Interface._fields_ = [
    ("next", ctypes.POINTER(Interface)),
    ("name", ctypes.c_char_p),
    ("flags", ctypes.c_uint),
    ("address", ctypes.POINTER(ctypes.c_char * 24)),
]


def attempt(action):
    try:
        return action()
    except gaierror as error:
        return error.strerror
    except OSError as error:
        return errno.errorcode[error.errno]


def names(*hosts):
    for host in hosts:
        print(host, attempt(lambda: [found[4][0] for found in getaddrinfo(host, PORT, type=SOCK_STREAM)]))
    print(gethostbyaddr(gethostbyname(gethostname()))[0])


def interfaces():
    first = ctypes.POINTER(Interface)()
    assert ctypes.CDLL(None).getifaddrs(ctypes.byref(first)) == 0
    addresses = {name: [] for _, name in if_nameindex()}
    while first:
        raw = first[0].address[0].raw
        if raw[0] in (AF_INET, AF_INET6):
            addresses[first[0].name.decode()].append(inet_ntop(raw[0], raw[4:8] if raw[0] == AF_INET else raw[8:]))
        first = first[0].next
    sock = socket(AF_INET, SOCK_DGRAM)
    for name, found in addresses.items():
        address, mask, mtu = (
            fcntl.ioctl(sock, request, struct.pack("40s", name.encode())) for request in (SIOCGIFADDR, SIOCGIFNETMASK, SIOCGIFMTU)
        )
        with open(f"/sys/class/net/{name}/operstate") as state:
            print(if_nametoindex(name), name, *found, inet_ntoa(address[20:24]), inet_ntoa(mask[20:24]), *struct.unpack_from("i", mtu, 16), state.read().strip())


def serve():
    listener = create_server(("", PORT), family=AF_INET6, dualstack_ipv6=True)
    while True:
        connection, peer = listener.accept()
        connection.sendall(f"{peer[0]} reached {connection.getsockname()[0]}".encode())
        connection.recv(1)


def dial(host):
    """Connects every two seconds, and waits each time for the connection to end."""
    started = time.monotonic()
    for _ in range(2):
        with create_connection((host, PORT)) as connection:
            print(connection.recv(99).decode())
            print(attempt(lambda: connection.recv(1)), "after", round(time.monotonic() - started))
        time.sleep(2)


def lacking():
    print(attempt(lambda: socket(AF_PACKET, SOCK_RAW)))
    print(attempt(lambda: socket(AF_INET, SOCK_DGRAM).sendto(b"x", ("h0", PORT))))
    print(attempt(lambda: create_connection(("192.0.2.1", PORT))))


globals()[sys.argv[1]](*sys.argv[2:])
