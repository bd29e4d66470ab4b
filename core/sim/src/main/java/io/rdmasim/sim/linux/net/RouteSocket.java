package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EMSGSIZE;
import static io.rdmasim.sim.linux.Errnos.ENOBUFS;
import static io.rdmasim.sim.linux.Errnos.ENODEV;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.EPERM;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** A NETLINK_ROUTE socket. It answers requests for the interfaces, addresses and routes, and announces no changes. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class RouteSocket extends DatagramSocket {

    private static final int SOCKADDR_NL_BYTES = 12;
    private static final int PORT_AT = 4;
    private static final int GROUPS_AT = 8;

    private static final int HEADER_BYTES = 16;
    private static final int NLMSG_ERROR = 2;
    private static final int NLMSG_DONE = 3;
    private static final int NLM_F_REQUEST = 0x1;
    private static final int NLM_F_MULTI = 0x2;
    private static final int NLM_F_DUMP = 0x300;
    /** The type of the answer to RTM_GETLINK is RTM_NEWLINK, and likewise for the other objects. */
    private static final int GET_TO_NEW = -2;

    private int port;

    RouteSocket(NetNamespace net, int socketType) {
        super(net, Family.NETLINK, socketType);
    }

    @Override
    void bind(Call call, byte[] address) {
        ByteBuffer fields = decode(address);
        if (fields.getInt(GROUPS_AT) != 0) {
            call.process().unsupported("netlink's notices of changes to interfaces");
        }
        int wanted = fields.getInt(PORT_AT);
        require(port == 0 || wanted == port, EINVAL);
        port = wanted != 0 ? wanted : net.newNetlinkPort();
    }

    @Override
    void connect(Call call, byte[] address) {
        require(decode(address).getInt(PORT_AT) == 0, EPERM);
    }

    @Override
    byte[] localAddress() {
        return encode(port);
    }

    @Override
    byte[] peerAddress() {
        return encode(0);
    }

    @Override
    int send(Call call, IoVector data, int flags, byte[] to) {
        require(data.length() <= options.sendBuffer, EMSGSIZE);
        if (to.length > 0) {
            connect(call, to);
        }
        if (port == 0) {
            port = net.newNetlinkPort();
        }
        ByteBuffer requests = ByteBuffer.wrap(data.gather(0, data.length())).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at + HEADER_BYTES <= requests.limit(); ) {
            int length = requests.getInt(at);
            if (length < HEADER_BYTES || length > requests.limit() - at) {
                break;
            }
            answer(call, requests.slice(at, length).order(ByteOrder.LITTLE_ENDIAN));
            at += RouteMessages.aligned(length);
        }
        return data.length();
    }

    private void answer(Call call, ByteBuffer request) {
        int type = request.getChar(4);
        int flags = request.getChar(6);
        int sequence = request.getInt(8);
        if ((flags & NLM_F_REQUEST) == 0) {
            return;
        }
        int wantedFamily = request.limit() > HEADER_BYTES ? request.get(HEADER_BYTES) : Family.AF_UNSPEC;
        List<byte[]> dump = (flags & NLM_F_DUMP) == 0 ? null : RouteMessages.dump(net.interfaces, type, wantedFamily);
        if (dump == null && type == RouteMessages.RTM_GETLINK) {
            byte[] link = RouteMessages.oneLink(
                    net.interfaces, request.position(HEADER_BYTES).slice().order(ByteOrder.LITTLE_ENDIAN));
            if (link == null) {
                refuse(request, sequence, ENODEV);
            } else {
                reply(type + GET_TO_NEW, 0, sequence, link);
            }
        } else if (dump == null) {
            call.process().unsupported("the NETLINK_ROUTE request " + type);
            refuse(request, sequence, EOPNOTSUPP);
        } else {
            dump.forEach(body -> reply(type + GET_TO_NEW, NLM_F_MULTI, sequence, body));
            reply(NLMSG_DONE, NLM_F_MULTI, sequence, new byte[Integer.BYTES]);
        }
    }

    private void refuse(ByteBuffer request, int sequence, int errno) {
        reply(
                NLMSG_ERROR,
                0,
                sequence,
                UserMemory.newStruct(Integer.BYTES + HEADER_BYTES)
                        .putInt(-errno)
                        .put(request.slice(0, HEADER_BYTES))
                        .array());
    }

    private void reply(int type, int flags, int sequence, byte[] body) {
        ByteBuffer message = UserMemory.newStruct(HEADER_BYTES + body.length);
        message.putInt(message.capacity())
                .putShort((short) type)
                .putShort((short) flags)
                .putInt(sequence)
                .putInt(port);
        if (!offer(encode(0), message.put(body).array())) {
            pendingError = ENOBUFS;
        }
    }

    private static ByteBuffer decode(byte[] address) {
        require(address.length >= SOCKADDR_NL_BYTES && Family.numberIn(address) == Family.NETLINK.number, EINVAL);
        return ByteBuffer.wrap(address).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static byte[] encode(int port) {
        return UserMemory.newStruct(SOCKADDR_NL_BYTES)
                .putShort((short) Family.NETLINK.number)
                .putInt(PORT_AT, port)
                .array();
    }
}
