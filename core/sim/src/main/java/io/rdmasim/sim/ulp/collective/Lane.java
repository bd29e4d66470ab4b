package io.rdmasim.sim.ulp.collective;

import io.rdmasim.sim.engine.Digest;

/**
 * A sequence of transfers that one machine works through in each step. The lanes of a machine run side by side, and its
 * step ends when all of them have.
 */
abstract class Lane {
    /** What a lane needs of its communicator. */
    interface Network {
        /** Makes this machine's end of a link, for slices of up to {@code slotBytes}. */
        Connection open(Link link, Lane lane, int slotBytes);

        /** A slice has been received and compared with what it should be. */
        void checked(int bytes, boolean intact);
    }

    final Network network;
    private int step;

    Lane(Network network) {
        this.network = network;
    }

    final void begin(int newStep) {
        step = newStep;
        rewind();
    }

    /** Goes back to the first transfer. */
    abstract void rewind();

    /** Takes the slices that have come, and sends those that it can. */
    abstract void advance();

    /** Whether all of the step's slices have been received, and all its own have been acknowledged. */
    abstract boolean isDone();

    /** Returns the connection that a lane which is not done waits for. One with unacknowledged data comes first. */
    abstract Connection awaited();

    /** Returns a pattern that no other piece or step has. It is odd, so that no multiple of it is zero. */
    final long patternOf(long piece) {
        return Digest.fold(Digest.fold(Digest.EMPTY, step), piece) | 1;
    }

    static long divideUp(long amount, long parts) {
        return (amount + parts - 1) / parts;
    }
}
