package io.rdmasim.sim.ulp.nvmeof;

import io.rdmasim.api.Access;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.Mr;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/** A target's buffers for commands. Each is posted again only when its command has ended. */
final class Capsules {
    /** The flag that marks a receive's wr_id. The lower bits hold the buffer's slot. */
    private static final long RECEIVE = 1L << 32;

    private final Mr buffers;
    private final BiConsumer<Long, Sge> queue;

    Capsules(ProtectionDomain pd, int count, BiConsumer<Long, Sge> queue) {
        this.queue = queue;
        buffers = (Mr) pd.regMr((long) count * Command.BYTES, Access.LOCAL_WRITE);
        LongStream.range(RECEIVE, RECEIVE + count).forEach(this::post);
    }

    static boolean isReceive(long wrId) {
        return wrId >= RECEIVE;
    }

    Command read(long wrId) {
        return Command.decode(buffers.read((wrId - RECEIVE) * Command.BYTES, Command.BYTES));
    }

    void post(long wrId) {
        queue.accept(wrId, buffers.sge((wrId - RECEIVE) * Command.BYTES, Command.BYTES));
    }

    void close() {
        buffers.deregister();
    }
}
