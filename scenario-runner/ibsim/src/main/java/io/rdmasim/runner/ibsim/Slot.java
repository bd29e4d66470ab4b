package io.rdmasim.runner.ibsim;

import io.rdmasim.api.Errno;
import io.rdmasim.sim.scenario.UmadPort;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Qpn;
import io.rdmasim.sim.wire.SaMad;
import io.rdmasim.sim.wire.Smp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import org.jspecify.annotations.Nullable;

/** One of the ports on which a program exchanges MADs, each in a datagram of 288 bytes. */
final class Slot {
    private static final int HEADER_BYTES = 32;
    static final int DATAGRAM_BYTES = HEADER_BYTES + Mad.BYTES;
    private static final int LENGTH_AT = 24;
    private static final int TRANSACTION_AT = 8;
    private static final int COMMON_HEADER_BYTES = 24;

    /** libumad2sim keeps no more of a MAD than this, whatever length it is told. */
    private static final int KEPT_BYTES = 224;

    /** One program, from its connect to its disconnect. Answers that arrive after the disconnect are dropped. */
    final class Client implements UmadPort.Receiver {
        final UmadPort attachment;
        final InetSocketAddress address;
        boolean isManager;

        private Client(UmadPort attachment, InetSocketAddress address) {
            this.attachment = attachment;
            this.address = address;
        }

        /**
         * Sends an answer to the program. A table is cut to the records that libumad2sim keeps whole, or the program
         * would show garbage for the rest.
         */
        @Override
        public void received(Mad mad, int fromLid) {
            write(
                    mad.isTable() ? SaMad.cutTo(mad, KEPT_BYTES) : mad,
                    Smp.isDirected(mad) ? Lid.PERMISSIVE : attachment.port().lid(),
                    fromLid,
                    0);
        }

        @Override
        public void timedOut(Mad request, int toLid) {
            write(request, attachment.port().lid(), toLid, Errno.ETIMEDOUT.number());
        }

        private void write(Mad mad, int toLid, int fromLid, int status) {
            int qp = mad.isSmp() ? Qpn.SMI : Qpn.GSI;
            ByteBuffer datagram = ByteBuffer.allocate(DATAGRAM_BYTES)
                    .putInt(toLid << 16)
                    .putInt(fromLid << 16)
                    .putInt(qp)
                    .putInt(qp)
                    .putInt(status);
            datagram.putLong(LENGTH_AT, mad.payload().length())
                    .put(HEADER_BYTES, mad.payload().toArray());
            try {
                if (client == this) {
                    channel.send(datagram.clear(), address);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final int number;
    private final DatagramChannel channel;
    private @Nullable Client client;

    Slot(int number, DatagramChannel channel) {
        this.number = number;
        this.channel = channel;
    }

    @Nullable
    Client client() {
        return client;
    }

    void open(UmadPort attachment, InetSocketAddress address) {
        client = new Client(attachment, address);
    }

    void close() {
        if (client != null && client.isManager) {
            client.attachment.setManager(null);
        }
        client = null;
    }

    /**
     * Frees the slot if its program is gone. A killed program never disconnects, so this tests whether its UDP port can
     * be bound.
     */
    void closeIfAbandoned() {
        if (client == null) {
            return;
        }
        try {
            new DatagramSocket(client.address).close();
            close();
        } catch (SocketException stillInUse) {
            // The port is still bound, so the program is alive.
        }
    }

    /**
     * Passes the waiting datagrams to the fabric. Anything but a whole datagram from the slot's own program is ignored.
     */
    void drain() throws IOException {
        ByteBuffer datagram = ByteBuffer.allocate(DATAGRAM_BYTES);
        for (SocketAddress from = channel.receive(datagram); from != null; from = channel.receive(datagram.clear())) {
            if (client != null && from.equals(client.address) && !datagram.hasRemaining()) {
                send(datagram, client);
            }
        }
    }

    /** Passes a datagram's MAD to the fabric, unless its stated length is too short for a MAD. */
    void send(ByteBuffer datagram, Client sender) {
        long length = Math.min(Mad.BYTES, datagram.getLong(LENGTH_AT));
        if (length < COMMON_HEADER_BYTES) {
            return;
        }
        byte[] bytes = new byte[(int) length];
        datagram.get(HEADER_BYTES, bytes);
        Mad asWritten = Mad.of(bytes);
        if (!asWritten.isResponse() && asWritten.method() != Mad.TRAP_REPRESS) {
            // Like the kernel, put the client's number into the transaction id, so that programs' ids differ from each
            // other's and the node's.
            ByteBuffer.wrap(bytes).putShort(TRANSACTION_AT, (short) (number + 1));
        }
        sender.attachment.send(Mad.of(bytes), datagram.getChar(0), sender);
    }
}
