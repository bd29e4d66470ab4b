package io.rdmasim.sim.host;

import static io.rdmasim.api.Time.SECOND;

/**
 * The IPoIB driver's settings. It makes an interface for each cabled port, and bonds them.
 *
 * @param receiveQueue of each interface's datagram queue pair, and of the queue that its connections share
 * @param staleAfter how long a passive connection may be idle
 */
public record IpoibSettings(boolean connected, int receiveQueue, long staleAfter) {
    public static final IpoibSettings DEFAULT = new IpoibSettings(false, 128, 512 * SECOND);
}
