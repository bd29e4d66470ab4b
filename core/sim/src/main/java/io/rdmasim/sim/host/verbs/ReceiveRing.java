package io.rdmasim.sim.host.verbs;

import org.jspecify.annotations.Nullable;

/** A receive queue in a real program's memory, to which the program adds requests without a system call. */
public interface ReceiveRing {
    int size();

    /** Removes the oldest request, or returns null if there is none. */
    @Nullable
    RecvWqe take();

    void clear();
}
