package io.rdmasim.sim.host.inet;

/** The last urgent byte that a connection has received, and its place in the stream. qperf reports its errors this way. */
public final class UrgentData {
    private static final long NO_MARK = -1;

    private Runnable watcher = () -> {};
    private long mark = NO_MARK;
    private byte value;
    private boolean waiting;

    /** Sets who is told when an urgent byte arrives. */
    public void watch(Runnable onArrival) {
        watcher = onArrival;
    }

    /** Tells whether there is a byte to {@link #read}. */
    public boolean isWaiting() {
        return waiting;
    }

    public byte read(boolean keep) {
        waiting = keep;
        return value;
    }

    /** {@code position} is how many ordinary bytes came before it. */
    void arrived(byte urgent, long position) {
        value = urgent;
        mark = position;
        waiting = true;
        watcher.run();
    }

    boolean isAt(long position) {
        return position == mark;
    }

    /** Returns how many bytes a reader at this position may take at once. It stops at the mark. */
    int limit(long position, int wanted) {
        return position < mark ? (int) Math.min(wanted, mark - position) : wanted;
    }

    /** A reader that passes the mark loses the byte. */
    void readUpTo(long position) {
        waiting &= position <= mark;
    }
}
