package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.wire.Packet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a completion queue puts its entries. A real program's queue has one from which the program takes them itself. */
public interface CompletionSink {
    /** How many entries have been added and not yet taken. */
    int size();

    /** Adds an entry. {@code last} is the packet that ended a received message, and is otherwise null. */
    void add(WorkCompletion completion, @Nullable Packet last);

    /** Removes and returns the completions of one QP. */
    List<WorkCompletion> discard(int qpNumber);

    /** Reports that the entry just added is one for which an event was requested. */
    default void notifyOwner() {}
}
