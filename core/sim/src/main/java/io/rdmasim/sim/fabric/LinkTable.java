package io.rdmasim.sim.fabric;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What a frame needs of a shard's ports, as one row of numbers for each port. A large fabric does not fit the CPU's
 * caches, so the cost of a hop is the number of cache lines that it reads. The columns of an arriving frame come first,
 * then those of a leaving one, and last those that only a queue needs.
 */
final class LinkTable {
    /** When the link last went down. A frame that was sent earlier is lost. */
    static final int CUT_AT = 0;

    static final int RECEIVE_PACKETS = 1;
    static final int RECEIVE_DATA = 2;

    /** The blocks of lane 0 that have been freed, and that the far end has not been told of. */
    static final int CREDITS_OWED = 3;

    /** How many freed blocks are returned at a time. */
    static final int CREDIT_BATCH = 4;

    private static final int FLAGS = 5;

    /** The node and the port at the cable's other end, in the high and the low half. */
    private static final int FAR_END = 6;

    static final int LATENCY = 7;
    static final int BITS_PER_SECOND = 8;

    /** When the last frame that was handed to the link will have been transmitted. */
    static final int FREE_AT = 9;

    /** When that frame will arrive. A later one may not arrive sooner. */
    static final int LAST_ARRIVAL = 10;

    /** The blocks that lane 0 may still send. */
    static final int CREDITS = 11;

    static final int TRANSMIT_PACKETS = 12;
    static final int TRANSMIT_DATA = 13;

    /** A bit for each lane that has packets queued. */
    static final int WAITING_LANES = 14;

    static final int QUEUED_BYTES = 15;
    static final int LAST_SERVED_LANE = 16;

    /** When the port next looks at its queues, if it has the flag {@link #WAKING}. */
    static final int WAKE_AT = 17;

    /** When the first packet of lane 0 became the first. */
    static final int HEAD_SINCE = 18;

    /** The blocks that a lane may have in flight or in the far buffer. */
    static final int CREDIT_WINDOW = 19;

    private static final int COLUMNS = 20;

    // The flags summarise the port's objects, so that an ordinary hop need not read those.

    /** The port is not Down. */
    static final int UP = 1;

    /** The port is in Initialize, and takes only subnet management packets. */
    static final int INITIALIZING = 1 << 1;

    static final int ACTIVE = 1 << 2;

    /** The port's settings let packets with the default P_Key and service level pass both ways, on lane 0. */
    static final int PASSES_DEFAULTS = 1 << 3;

    /** A fault delays or damages frames, or has just done so. */
    static final int IMPAIRED = 1 << 4;

    static final int WAKING = 1 << 5;

    /** The port has lacked credit, and its {@link CreditWait} must hear of the next packet that is queued or sent. */
    static final int HELD_UP = 1 << 6;

    /** The port has lacked credit since its queues were last empty, and its {@link CreditWait} must hear when they are. */
    static final int TIMES_HEADS = 1 << 7;

    private final long[] cells;
    private final @Nullable Port[] ports;
    private int taken;

    LinkTable(int rows) {
        cells = new long[rows * COLUMNS];
        ports = new Port[rows];
    }

    /** Takes rows for a node's ports, and returns the first. */
    int takeRows(int count) {
        taken += count;
        return taken - count;
    }

    int rows() {
        return ports.length;
    }

    void enter(int row, Port owner) {
        ports[row] = owner;
    }

    Port portOf(int row) {
        return requireNonNull(ports[row]);
    }

    long get(int row, int column) {
        return cells[row * COLUMNS + column];
    }

    void set(int row, int column, long value) {
        cells[row * COLUMNS + column] = value;
    }

    void add(int row, int column, long amount) {
        cells[row * COLUMNS + column] += amount;
    }

    /** Tells whether the port has all of these flags. */
    boolean has(int row, int flags) {
        return (get(row, FLAGS) & flags) == flags;
    }

    void mark(int row, int flag, boolean on) {
        set(row, FLAGS, on ? get(row, FLAGS) | flag : get(row, FLAGS) & ~flag);
    }

    void clearCounters(int row) {
        set(row, RECEIVE_PACKETS, 0);
        set(row, RECEIVE_DATA, 0);
        set(row, TRANSMIT_PACKETS, 0);
        set(row, TRANSMIT_DATA, 0);
    }

    void connect(int row, Topology.PortRef far) {
        set(row, FAR_END, (long) far.node() << Integer.SIZE | far.port());
    }

    int farNode(int row) {
        return (int) (get(row, FAR_END) >>> Integer.SIZE);
    }

    int farPort(int row) {
        return (int) get(row, FAR_END);
    }
}
