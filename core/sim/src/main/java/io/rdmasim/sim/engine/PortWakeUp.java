package io.rdmasim.sim.engine;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Tells an entity that one of its ports may send again. It holds only the port's number, so all entities share these
 * few objects, and they stay in the CPU cache.
 */
final class PortWakeUp extends QueueEntry {
    private static final int PORT_NUMBERS = 256;
    private static final List<PortWakeUp> ALL =
            IntStream.range(0, PORT_NUMBERS).mapToObj(PortWakeUp::new).toList();

    private final int port;

    private PortWakeUp(int port) {
        this.port = port;
    }

    static PortWakeUp of(int port) {
        return port < PORT_NUMBERS ? ALL.get(port) : new PortWakeUp(port);
    }

    @Override
    void fire(Entity owner, long order) {
        owner.portWoke(port);
    }
}
