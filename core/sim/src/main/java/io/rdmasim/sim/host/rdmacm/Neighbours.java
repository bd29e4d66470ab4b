package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.sim.wire.Gid;
import org.jspecify.annotations.Nullable;

/** Finds the port behind a host's name. */
public interface Neighbours {
    /** An IPv4 address and the GID of the port that has it. */
    record Neighbour(int address, Gid gid) {}

    /** Takes the neighbour, or null if there is none. */
    interface Listener {
        void resolved(@Nullable Neighbour neighbour);
    }

    int ownAddress();

    void resolve(String host, Listener listener);
}
