"""Probes sockets within one machine, and prints a line for each probe.

sockets.txt holds what Linux prints, with loopback up in an empty network namespace:

    unshare -rn sh -c 'ip link set lo up && python3 sockets.py'
"""

import ctypes
import errno
import fcntl
import os
import select
import signal
import struct
import time
from socket import *

FIONREAD = 0x541B
SIOCATMARK = 0x8905
POLL_NAMES = ["IN", "PRI", "OUT", "ERR", "HUP", "RDHUP"]


def probe(label, action):
    try:
        result = action()
    except OSError as error:
        result = errno.errorcode[error.errno]
    print(f"{label}: {result}")


def settle():
    time.sleep(0.05)


def events(sock):
    poller = select.poll()
    poller.register(sock, select.POLLIN | select.POLLPRI | select.POLLOUT | select.POLLRDHUP)
    found = sum(mask for _, mask in poller.poll(0))
    return [name for name in POLL_NAMES if found & getattr(select, "POLL" + name)]


def ioctl(sock, request):
    return struct.unpack("i", fcntl.ioctl(sock, request, bytes(4)))[0]


def bound(address, family=AF_INET, kind=SOCK_STREAM, options=()):
    sock = socket(family, kind)
    for level, name in options:
        sock.setsockopt(level, name, 1)
    sock.bind(address)
    return sock


def tcp_pair():
    with bound(("127.0.0.1", 0)) as listener:
        listener.listen()
        client = create_connection(listener.getsockname())
        return client, listener.accept()[0]


def unconnected():
    sock = socket()
    probe("poll", lambda: events(sock))
    probe("name", sock.getsockname)
    probe("peer", sock.getpeername)
    probe("recv", lambda: sock.recv(1))
    probe("send", lambda: sock.send(b"x"))
    probe("shutdown", lambda: sock.shutdown(SHUT_RDWR))
    probe("accept", sock.accept)
    probe("refused", lambda: sock.connect(("127.0.0.1", 4000)))
    probe("no route", lambda: sock.connect(("192.0.2.1", 4000)))
    probe("foreign address", lambda: sock.bind(("192.0.2.1", 4000)))


def binding():
    reuse = [(SOL_SOCKET, SO_REUSEADDR)]
    first = bound(("", 4001), options=reuse)
    probe("again", lambda: first.bind(("", 4002)))
    probe("taken", lambda: bound(("127.0.0.1", 4001)))
    second = bound(("127.0.0.1", 4001), options=reuse)
    first.listen()
    probe("second listener", second.listen)
    probe("any IPv6", lambda: bound(("::", 4001), AF_INET6))
    probe("only IPv6", lambda: bound(("::", 4001), AF_INET6, options=[(IPPROTO_IPV6, IPV6_V6ONLY)]).getsockname())
    probe("UDP", lambda: bound(("", 4001), kind=SOCK_DGRAM).getsockname())
    shared = [bound(("", 4003), options=[(SOL_SOCKET, SO_REUSEPORT)]) for _ in range(2)]
    probe("shared", lambda: [sock.listen() for sock in shared])


def mapped_addresses():
    listener = bound(("::", 4004), AF_INET6)
    listener.listen()
    for host in "127.0.0.1", "::1":
        with create_connection((host, 4004)):
            accepted, peer = listener.accept()
            probe(host, lambda: (peer[0], accepted.getsockname()))


def connect_without_blocking():
    listener = bound(("127.0.0.1", 4005))
    listener.listen(0)
    listener.setblocking(False)
    probe("accept", listener.accept)
    client, late, refused = (socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK) for _ in range(3))
    probe("connect", lambda: client.connect(("127.0.0.1", 4005)))
    probe("to a closed port", lambda: refused.connect(("127.0.0.1", 4006)))
    settle()
    probe("poll", lambda: [events(sock) for sock in (listener, client, refused)])
    probe("errors", lambda: [sock.getsockopt(SOL_SOCKET, SO_ERROR) for sock in (client, refused, refused)])
    for _ in range(2):
        probe("connect again", lambda: client.connect(("127.0.0.1", 4005)))
        probe("beyond the backlog", lambda: late.connect(("127.0.0.1", 4005)))
    probe("after the refusal", lambda: refused.connect(("127.0.0.1", 4006)))
    probe("still connecting", lambda: events(late))
    listener.close()
    settle()
    probe("never accepted", lambda: client.recv(1))


def streams(make_pair):
    a, b = make_pair()
    a.sendmsg([b"hello", b" world"])
    settle()
    probe("queued", lambda: (ioctl(b, FIONREAD), b.recv(5, MSG_PEEK), b.recvmsg(7)[0], b.recv(9)))
    probe("empty", lambda: b.recv(1, MSG_DONTWAIT))
    b.setsockopt(SOL_SOCKET, SO_RCVTIMEO, struct.pack("qq", 0, 200000))
    started = time.monotonic()
    probe("timeout", lambda: b.recv(1))
    a.send(b"ab")
    probe("part of all", lambda: (b.recv(3, MSG_WAITALL), round(time.monotonic() - started, 1)))
    a.shutdown(SHUT_WR)
    settle()
    probe("half closed", lambda: (events(a), events(b), b.recv(1), b.send(b"x"), a.recv(1)))
    probe("send after shutdown", lambda: a.send(b"x"))
    b.close()
    settle()
    probe("closed", lambda: (events(a), a.recv(1)))

    a, b = make_pair()
    a.send(b"unread")
    settle()
    b.close()
    settle()
    probe("reset", lambda: events(a))
    for _ in range(2):
        probe("recv after the reset", lambda: a.recv(1))
    signals = []
    signal.signal(signal.SIGPIPE, lambda number, frame: signals.append(number))
    for flags in MSG_NOSIGNAL, 0:
        probe("send after the reset", lambda: a.send(b"x", flags))
        probe("signals", lambda: signals)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)


def bulk(make_pair):
    a, b = make_pair()
    data = bytes(range(251)) * 40000
    if os.fork() == 0:
        os._exit(os.write(a.fileno(), data) != len(data))
    probe("one write and one read", lambda: (b.recv(len(data), MSG_WAITALL) == data, os.wait()[1]))
    probe("without blocking", lambda: 0 < a.send(data, MSG_DONTWAIT) < len(data))


def tcp_endings():
    a, b = tcp_pair()
    b.close()
    for _ in range(2):
        settle()
        probe("send to a closed peer", lambda: a.send(b"x"))
    a, b = tcp_pair()
    b.send(b"last")
    b.setsockopt(SOL_SOCKET, SO_LINGER, struct.pack("ii", 1, 0))
    b.close()
    settle()
    for _ in range(2):
        probe("recv after an abort", lambda: a.recv(9))
    probe("peer", a.getpeername)


def urgent_data():
    a, b = tcp_pair()
    signals = []
    signal.signal(signal.SIGURG, lambda number, frame: signals.append(number))
    fcntl.fcntl(b, fcntl.F_SETOWN, os.getpid())
    a.send(b"before!", MSG_OOB)
    a.send(b"after")
    settle()
    probe("arrived", lambda: (signals, events(b), ioctl(b, SIOCATMARK)))
    probe("read", lambda: (b.recv(99), ioctl(b, SIOCATMARK), b.recv(1, MSG_OOB), b.recv(99)))
    probe("again", lambda: b.recv(1, MSG_OOB))


def options():
    sock = socket()
    for level, name, value in [
        (SOL_SOCKET, SO_RCVBUF, 10000),
        (SOL_SOCKET, SO_SNDBUF, 1),
        (SOL_SOCKET, SO_KEEPALIVE, 5),
        (IPPROTO_TCP, TCP_NODELAY, 1),
        (IPPROTO_TCP, TCP_KEEPCNT, 0),
        (IPPROTO_TCP, TCP_KEEPIDLE, 30),
        (IPPROTO_IPV6, IPV6_V6ONLY, 1),
    ]:
        probe(f"{level}/{name}", lambda: sock.setsockopt(level, name, value) or sock.getsockopt(level, name))
    probe("too short", lambda: sock.setsockopt(SOL_SOCKET, SO_REUSEADDR, b"x"))
    probe("kind", lambda: [sock.getsockopt(SOL_SOCKET, name) for name in (SO_DOMAIN, SO_TYPE, SO_PROTOCOL, SO_ACCEPTCONN)])


def unix_names():
    listener = bound("\0stream", AF_UNIX)
    client = socket(AF_UNIX)
    probe("not listening", lambda: client.connect("\0stream"))
    probe("no such path", lambda: client.connect("/nonexistent/socket"))
    probe("taken", lambda: bound("\0stream", AF_UNIX))
    listener.listen()
    client.connect("\0stream")
    client.send(b"early")
    accepted, peer = listener.accept()
    probe("accepted", lambda: (peer, client.getpeername(), accepted.recv(9)))
    probe("automatic name", lambda: len(bound("", AF_UNIX, SOCK_DGRAM).getsockname()))


def datagrams(family, address):
    receiver = bound(address, family, SOCK_DGRAM)
    sender = socket(family, SOCK_DGRAM)
    probe("no address", lambda: sender.send(b"x"))
    probe("too long", lambda: sender.sendto(bytes(1 << 20), address))
    sender.connect(address)
    for message in b"first", b"", b"third":
        sender.send(message)
    settle()
    probe("messages", lambda: (ioctl(receiver, FIONREAD), receiver.recvmsg(3)[:3], receiver.recv(9), receiver.recv(9)))
    receiver.close()
    for _ in range(2):
        probe("to a closed socket", lambda: sender.send(b"x"))
        settle()


def packets():
    a, b = socketpair(AF_UNIX, SOCK_SEQPACKET)
    a.send(b"one")
    a.send(b"two")
    a.close()
    probe("messages", lambda: [b.recv(9) for _ in range(3)])


def bad_arguments():
    libc = ctypes.CDLL(None, use_errno=True)
    a, b = socketpair()
    b.send(b"x")
    with open(__file__) as file:
        for name, *arguments in [
            ("listen", 999, 1),
            ("listen", file.fileno(), 1),
            ("socket", AF_INET, 1 << 8, 0),
            ("socketpair", AF_UNIX, SOCK_STREAM, 0, 8),
            ("bind", a.fileno(), 8, 16),
            ("connect", a.fileno(), b"", -1),
            ("shutdown", a.fileno(), 3),
            ("getsockname", a.fileno(), 8, 8),
            ("send", a.fileno(), 8, 2**31 - 1, 0),
            ("recv", a.fileno(), 8, 2**31 - 1, 0),
            ("sendmsg", a.fileno(), 8, 0),
        ]:
            probe(name, lambda: (getattr(libc, name)(*arguments), errno.errorcode[ctypes.get_errno()]))


for case, *arguments in [
    (unconnected,),
    (binding,),
    (mapped_addresses,),
    (connect_without_blocking,),
    (streams, tcp_pair),
    (streams, socketpair),
    (bulk, tcp_pair),
    (bulk, socketpair),
    (tcp_endings,),
    (urgent_data,),
    (options,),
    (unix_names,),
    (datagrams, AF_INET, ("127.0.0.1", 4007)),
    (datagrams, AF_UNIX, "\0datagrams"),
    (packets,),
    (bad_arguments,),
]:
    print("#", case.__name__)
    case(*arguments)
