package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Access;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The adapter's reads and writes of the buffers that a queue pair's work requests name. */
public final class Dma {
    private interface Piece {
        void move(Mr region, long address, int from, int count);
    }

    private Dma() {}

    /** Writes the response to a READ or an atomic into a scatter list that has room. False if a key does not allow it. */
    public static boolean scatter(Qp qp, List<Sge> buffers, int offset, Payload payload) {
        return scatter(qp, qp.pd(), buffers, offset, payload);
    }

    /** The same for a receive, whose keys are checked in {@code pd}. */
    static boolean scatter(Qp qp, Pd pd, List<Sge> buffers, int offset, Payload payload) {
        return walk(
                qp,
                pd,
                buffers,
                offset,
                payload.length(),
                Access.LOCAL_WRITE,
                (region, address, from, count) -> region.store(address, payload.slice(from, count)));
    }

    /** Reads a stretch of a scatter list. Null if a key does not allow it. */
    static @Nullable Payload gather(Qp qp, List<Sge> buffers, int offset, int length) {
        if (buffers.size() == 1 && length > 0) {
            Sge buffer = buffers.get(0);
            Mr region = qp.region(qp.pd(), buffer.lkey(), buffer.address(), buffer.length(), 0);
            return region == null ? null : region.load(buffer.address() + offset, length);
        }
        List<Payload> parts = new ArrayList<>(buffers.size());
        boolean allowed = walk(
                qp,
                qp.pd(),
                buffers,
                offset,
                length,
                0,
                (region, address, from, count) -> parts.add(region.load(address, count)));
        return allowed ? Payload.concat(parts) : null;
    }

    /**
     * Visits a byte range of a scatter list, and returns false if a key denies access. Only the entries that the range
     * touches are checked, but each over its whole length.
     */
    private static boolean walk(Qp qp, Pd pd, List<Sge> buffers, int offset, int length, int access, Piece piece) {
        int skip = offset;
        for (int i = 0, done = 0; done < length; i++) {
            Sge buffer = buffers.get(i);
            int count = Math.min(buffer.length() - skip, length - done);
            if (count > 0) {
                Mr region = qp.region(pd, buffer.lkey(), buffer.address(), buffer.length(), access);
                if (region == null) {
                    return false;
                }
                piece.move(region, buffer.address() + skip, done, count);
                done += count;
            }
            skip = Math.max(0, skip - buffer.length());
        }
        return true;
    }
}
