package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.api.Time;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pkey;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortInfo.Field;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What a subnet manager writes to a port, apart from its LIDs and state. The settings are lost with the power. */
public final class PortSettings {
    /** The PortInfo fields that are read back as written. Some have no other effect. */
    private static final List<Field> WRITABLE = List.of(
            Field.SM_SL,
            Field.STALL_COUNT,
            Field.HEAD_OF_QUEUE_LIFE,
            Field.ENFORCE_INBOUND,
            Field.ENFORCE_OUTBOUND,
            Field.SUBNET_TIMEOUT,
            Field.ERROR_THRESHOLDS);

    private static final long LIFE_UNIT = 4096 * NANOSECOND;
    private static final int LEVELS = 16;

    private final Port port;
    private @Nullable PortInfo written;
    private int dataLanes;
    private long headOfQueueLife = Time.NEVER;
    private boolean enforcesInbound;
    private boolean enforcesOutbound;

    /** The P_Key table. Entries beyond the end of the array are 0. */
    private int[] pkeys = {Packet.DEFAULT_PKEY};

    /** The SL-to-VL table of each input port, with four bits per service level. It is null until one is written. */
    private long @Nullable [] laneTables;

    PortSettings(Port port, int dataLanes) {
        this.port = port;
        this.dataLanes = dataLanes;
    }

    public int pkey(int index) {
        return index < pkeys.length ? pkeys[index] : 0;
    }

    public void setPkey(int index, int pkey) {
        if (pkey != pkey(index)) {
            pkeys = Arrays.copyOf(pkeys, Math.max(pkeys.length, index + 1));
            pkeys[index] = pkey;
            port.updateFlags();
        }
    }

    /** Returns the index of the first P_Key that matches a packet with this key, or -1. */
    public int indexAdmitting(int pkey) {
        for (int index = 0; index < pkeys.length; index++) {
            if (Pkey.match(pkey, pkeys[index])) {
                return index;
            }
        }
        return -1;
    }

    /** Returns the index of the first P_Key of the same partition as this key, or -1. */
    public int indexOfPartition(int pkey) {
        return indexAdmitting(pkey | Pkey.FULL_MEMBER);
    }

    /** The lane that a packet leaves on. A data packet that is mapped to VL15, or to a lane that is off, cannot leave. */
    public int laneFor(Packet packet, int inPort) {
        if (packet.isSmp()) {
            return Packet.MANAGEMENT_LANE;
        }
        if (laneTables == null) {
            return packet.serviceLevel == 0 ? 0 : packet.serviceLevel % dataLanes;
        }
        return laneOf(laneTables[inPort], packet.serviceLevel);
    }

    public boolean carries(Packet packet, int lane) {
        return lane < dataLanes || packet.isSmp();
    }

    /**
     * Applies inbound partition enforcement at a switch port, which holds the P_Key table of the attached adapter. A
     * limited member may not send with a full member's key.
     */
    boolean admitsInbound(Packet packet) {
        if (!enforcesInbound || packet.isSmp()) {
            return true;
        }
        int index = indexOfPartition(packet.pkey);
        return index >= 0 && packet.pkey <= pkeys[index];
    }

    boolean admitsOutbound(Packet packet) {
        return !enforcesOutbound || packet.isSmp() || indexAdmitting(packet.pkey) >= 0;
    }

    /** Tells whether every packet with the default P_Key and service level 0 may pass both ways, on lane 0. */
    boolean passesDefaults() {
        int index = indexOfPartition(Packet.DEFAULT_PKEY);
        return (!(enforcesInbound || enforcesOutbound) || (index >= 0 && pkeys[index] == Packet.DEFAULT_PKEY))
                && (laneTables == null || LongStream.of(laneTables).allMatch(table -> laneOf(table, 0) == 0));
    }

    long headOfQueueLife() {
        return headOfQueueLife;
    }

    /** Returns how many consecutive head-of-queue timeouts stall a lane. With 0 a lane never stalls. */
    int stallCount() {
        return written == null ? 0 : written.get(Field.STALL_COUNT);
    }

    long laneTable(int inPort) {
        return laneTables != null
                ? laneTables[inPort]
                : LongStream.range(0, LEVELS).reduce(0, (table, level) -> table << 4 | level % dataLanes);
    }

    void setLaneTable(int inPort, int highestPort, long table) {
        if (laneTables == null) {
            laneTables = IntStream.rangeClosed(0, highestPort)
                    .mapToLong(this::laneTable)
                    .toArray();
        }
        laneTables[inPort] = table;
        port.updateFlags();
    }

    int dataLanes() {
        return dataLanes;
    }

    /** Applies a Set of PortInfo. {@code current} supplies the port's capabilities. */
    void write(PortInfo wanted, PortInfo current) {
        written = wanted;
        int lanes = wanted.get(Field.OPERATIONAL_LANES);
        if (lanes > 0 && lanes <= current.get(Field.LANE_CAPACITY)) {
            dataLanes = wanted.dataLanes();
        }
        int life = wanted.get(Field.HEAD_OF_QUEUE_LIFE);
        headOfQueueLife = life >= PortInfo.ENDLESS_LIFE ? Time.NEVER : LIFE_UNIT << life;
        enforcesInbound = wanted.get(Field.ENFORCE_INBOUND) == 1;
        enforcesOutbound = wanted.get(Field.ENFORCE_OUTBOUND) == 1;
        port.updateFlags();
    }

    void describe(PortInfo info) {
        info.set(Field.OPERATIONAL_LANES, PortInfo.LANE_COUNTS.indexOf(dataLanes) + 1);
        if (written != null) {
            for (Field field : WRITABLE) {
                info.set(field, written.get(field));
            }
        }
    }

    private static int laneOf(long table, int serviceLevel) {
        return (int) (table >>> (4 * (LEVELS - 1 - serviceLevel))) & 0xf;
    }
}
