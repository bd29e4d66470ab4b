package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Pkey;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortInfo.Field;
import io.rdmasim.sim.wire.Smp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;

/**
 * The settings that a subnet manager writes to every port.
 *
 * @param lmc each adapter port gets two to the power of this many LIDs
 * @param partitions the partitions, with the default one first; if empty, every port is a full member of the default
 * @param laneOfLevel the virtual lane of each of the sixteen service levels; if empty, ports keep their own tables
 * @param switchLife the exponent of the head-of-queue lifetime on a link to a switch
 * @param leafLife the exponent of the head-of-queue lifetime on a link to an adapter
 * @param broadcastMtu the MTU of the IPoIB broadcast group, which limits the size of IPoIB datagrams
 */
public record PortPolicy(
        int lmc,
        List<Partition> partitions,
        List<Integer> laneOfLevel,
        int switchLife,
        int leafLife,
        int broadcastMtu) {
    public static final PortPolicy OPENSM_DEFAULTS = new PortPolicy(0, List.of(), List.of(), 18, 16, 2048);

    /**
     * OpenSM's default subnet timeout, about a second. Path records report it as their packet lifetime
     * (pr_rcv_get_path_parms).
     */
    static final int SUBNET_TIMEOUT = 18;

    private static final int STALL_COUNT = 7;

    /** A partition. Its full and limited members are adapters, identified by node GUID. */
    public record Partition(int number, int serviceLevel, NavigableSet<Long> full, NavigableSet<Long> limited) {}

    /** A Set of one block of a port's tables. */
    record TableWrite(int attribute, int modifier, Payload data) {}

    /**
     * Returns the PortInfo that a port should have, apart from its state and ClientReregister. A switch's external
     * ports get no LIDs.
     */
    PortInfo wanted(SubnetPort port, Subnet subnet) {
        PortInfo info = port.info().copy();
        if (!port.node.isSwitch || port.number == 0) {
            return info.set(Field.LID, port.lid)
                    .set(Field.LMC, port.node.isSwitch ? 0 : lmc)
                    .set(Field.SM_LID, subnet.managerLid())
                    .set(Field.SUBNET_TIMEOUT, SUBNET_TIMEOUT);
        }
        int enforce = port.facesAdapter() && !partitions.isEmpty() ? 1 : 0;
        return info.set(Field.HEAD_OF_QUEUE_LIFE, port.facesAdapter() ? leafLife : switchLife)
                .set(Field.STALL_COUNT, STALL_COUNT)
                .set(Field.ENFORCE_INBOUND, enforce)
                .set(Field.ENFORCE_OUTBOUND, enforce);
    }

    /** Returns the table writes for one end of a link. A switch port gets the P_Keys of the attached adapter. */
    List<TableWrite> tablesFor(SubnetPort port, Subnet subnet) {
        List<TableWrite> writes = new ArrayList<>();
        // If enforcement is already on, an earlier manager configured partitions, which must be overwritten.
        SubnetPort enforcer = port.node.isSwitch ? port : requireNonNull(port.peer);
        boolean partitioned = !partitions.isEmpty() || enforcer.info().get(Field.ENFORCE_INBOUND) == 1;
        if (partitioned && (!port.node.isSwitch || port.facesAdapter())) {
            ByteBuffer block = ByteBuffer.allocate(Smp.DATA_BYTES);
            pkeysOf(port.node.isSwitch ? requireNonNull(port.peer) : port, subnet)
                    .forEach(pkey -> block.putShort(pkey.shortValue()));
            writes.add(new TableWrite(
                    Smp.PKEY_TABLE, port.node.isSwitch ? port.number << 16 : 0, Payload.wrap(block.array())));
        }
        if (!laneOfLevel.isEmpty()) {
            long table = laneOfLevel.stream().mapToLong(lane -> lane).reduce(0, (sofar, lane) -> sofar << 4 | lane);
            writes.add(new TableWrite(
                    Smp.SL_TO_VL_TABLE, port.node.isSwitch ? Smp.ALL_INPUTS | port.number : 0, Payload.ofLong(table)));
        }
        return writes;
    }

    List<Integer> pkeysOf(SubnetPort port, Subnet subnet) {
        return port.node.isSwitch
                ? List.of(Packet.DEFAULT_PKEY)
                : pkeysOf(port.node.guid, port == subnet.managerPort());
    }

    /**
     * Returns the P_Key table of an adapter's port. Every port is at least a limited member of the default partition
     * and the manager is a full member, so every port can reach the manager (prtn_make_default in OpenSM).
     */
    public List<Integer> pkeysOf(long nodeGuid, boolean isManager) {
        if (partitions.isEmpty()) {
            return List.of(Packet.DEFAULT_PKEY);
        }
        List<Integer> pkeys = new ArrayList<>();
        for (Partition partition : partitions) {
            boolean isDefault = partition.number == Pkey.DEFAULT_PARTITION;
            if (partition.full.contains(nodeGuid) || (isDefault && isManager)) {
                pkeys.add(partition.number | Pkey.FULL_MEMBER);
            } else if (isDefault || partition.limited.contains(nodeGuid)) {
                pkeys.add(partition.number);
            }
        }
        return pkeys;
    }

    int serviceLevelOf(int pkey) {
        for (Partition partition : partitions) {
            if (partition.number == Pkey.partitionOf(pkey)) {
                return partition.serviceLevel;
            }
        }
        return 0;
    }
}
