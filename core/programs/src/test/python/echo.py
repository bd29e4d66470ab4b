"""Echoes a text over an RC connection. Without arguments it serves; with a host and a text it asks."""
import socket
import sys

import pyverbs.cm_enums as cm
from pyverbs.cmid import CMID, AddrInfo
from pyverbs.qp import QPCap, QPInitAttr

PORT = "7471"
SIZE = 64


def endpoint(**address):
    info = AddrInfo(port_space=cm.RDMA_PS_TCP, **address)
    return CMID(creator=info, qp_init_attr=QPInitAttr(cap=QPCap(max_send_wr=1, max_recv_wr=1)))


def exchange(connection, establish, speak_first):
    incoming = connection.reg_msgs(SIZE)
    connection.post_recv(incoming)
    establish()
    if speak_first:
        send(connection, sys.argv[2])
    text = incoming.read(connection.get_recv_comp().byte_len, 0).decode()
    print(socket.gethostname(), "got", text)
    if not speak_first:
        send(connection, text.upper())
    connection.disconnect()


def send(connection, text):
    outgoing = connection.reg_msgs(len(text))
    outgoing.write(text, len(text))
    connection.post_send(outgoing, length=len(text))
    assert connection.get_send_comp().status == 0


if len(sys.argv) == 1:
    listener = endpoint(src="0.0.0.0", src_service=PORT, flags=cm.RAI_PASSIVE)
    listener.listen()
    server = listener.get_request()
    exchange(server, server.accept, False)
else:
    client = endpoint(dst=sys.argv[1], dst_service=PORT)
    exchange(client, client.connect, True)
