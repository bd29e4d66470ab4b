package io.rdmasim.sim.host;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;

/** The IPoIB driver's settings. It makes an interface for each cabled port, and bonds them. */
public record IpoibSettings(
        @Key(fallback = "datagram", doc = "Whether IP travels in UD datagrams or over RC connections.")
        Mode mode,

        @Key(
                name = "recv_queue_size",
                fallback = "128",
                min = 2,
                max = 8192,
                doc = "How many receives each interface's datagram QP has, and the queue that its connections"
                        + " share.")
        int receiveQueue,

        @Key(
                fallback = "512s",
                unit = Unit.TIME,
                min = 1,
                doc = "In connected mode, a connection that a peer has opened is destroyed when it has been"
                        + " idle for 1.5 times this long.")
        long staleAfter) {
    /** The settings used when an app loads the driver on a machine that has no {@code ipoib} key. */
    public static final IpoibSettings DEFAULT = new IpoibSettings(Mode.DATAGRAM, 128, 512 * SECOND);

    public static final String NEEDS_INFINIBAND = "needs IPoIB, which runs only on InfiniBand";

    /** The driver's two modes. */
    public enum Mode {
        DATAGRAM,
        CONNECTED
    }

    public boolean connected() {
        return mode == Mode.CONNECTED;
    }
}
