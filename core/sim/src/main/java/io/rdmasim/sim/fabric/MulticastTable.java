package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** A multicast forwarding table: the ports by which each multicast LID leaves a switch. */
public final class MulticastTable {
    private static final int LIDS_PER_BLOCK = 32;
    private static final int PORTS_PER_POSITION = 16;
    private static final int POSITION_SHIFT = 28;
    private static final int BLOCK_MASK = 0x1ff;

    private final NavigableMap<Integer, BitSet> ports = new TreeMap<>();

    public void add(int lid, int port) {
        ports.computeIfAbsent(lid, unused -> new BitSet()).set(port);
    }

    public BitSet portsFor(int lid) {
        return ports.getOrDefault(lid, new BitSet());
    }

    /**
     * Returns the attribute modifiers of the table blocks that hold these LIDs. Bit 0 of {@code lids} is the first
     * multicast LID. A block covers 32 LIDs and 16 ports.
     */
    public static NavigableSet<Integer> blocksFor(BitSet lids, int highestPort) {
        NavigableSet<Integer> modifiers = new TreeSet<>();
        for (int position = 0; position <= highestPort / PORTS_PER_POSITION; position++) {
            for (int lid : lids.stream().toArray()) {
                modifiers.add(position << POSITION_SHIFT | lid / LIDS_PER_BLOCK);
            }
        }
        return modifiers;
    }

    public Payload block(int modifier) {
        ByteBuffer block = ByteBuffer.allocate(Smp.DATA_BYTES);
        for (int i = 0; i < LIDS_PER_BLOCK; i++) {
            BitSet part =
                    portsFor(firstLid(modifier) + i).get(firstPort(modifier), firstPort(modifier) + PORTS_PER_POSITION);
            block.putShort(part.isEmpty() ? 0 : (short) part.toLongArray()[0]);
        }
        return Payload.wrap(block.array());
    }

    static boolean isBlock(int modifier) {
        return firstLid(modifier) < Lid.FIRST_MULTICAST + SwitchInfo.MULTICAST_CAPACITY;
    }

    void setBlock(int modifier, Payload data) {
        ByteBuffer block = ByteBuffer.wrap(data.toArray());
        for (int i = 0; i < LIDS_PER_BLOCK; i++) {
            int mask = block.getShort();
            BitSet entry = ports.computeIfAbsent(firstLid(modifier) + i, unused -> new BitSet());
            for (int bit = 0; bit < PORTS_PER_POSITION; bit++) {
                entry.set(firstPort(modifier) + bit, (mask >> bit & 1) == 1);
            }
        }
    }

    private static int firstLid(int modifier) {
        return Lid.FIRST_MULTICAST + (modifier & BLOCK_MASK) * LIDS_PER_BLOCK;
    }

    private static int firstPort(int modifier) {
        return (modifier >>> POSITION_SHIFT) * PORTS_PER_POSITION;
    }
}
