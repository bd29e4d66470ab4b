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
 * What a manager wants of every port.
 *
 * @param lmc each adapter's port gets two to the power of this many LIDs
 * @param partitions the default one first; empty to leave every port a full member of it
 * @param laneOfLevel for the sixteen service levels; empty to leave the ports' own tables
 * @param switchLife the exponent of the head-of-queue lifetime towards a switch
 * @param leafLife and towards an adapter
 * @param broadcastMtu of IPoIB's broadcast group, which limits its datagrams
 */
public record PortPolicy(
        int lmc,
        List<Partition> partitions,
        List<Integer> laneOfLevel,
        int switchLife,
        int leafLife,
        int broadcastMtu) {
    public static final PortPolicy OPENSM_DEFAULTS = new PortPolicy(0, List.of(), List.of(), 18, 16, 2048);

    /** OpenSM's default, about a second. Paths have it as their packet life time. */
    static final int SUBNET_TIMEOUT = 18;

    private static final int STALL_COUNT = 7;

    /** The members are adapters, by node GUID. */
    public record Partition(int number, int serviceLevel, NavigableSet<Long> full, NavigableSet<Long> limited) {}

    /** A Set of one block of a port's tables. */
    record TableWrite(int attribute, int modifier, Payload data) {}

    /** All but the state and re-registration. A switch's outer ports have no LIDs. */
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

    /** For one end of a link. A switch's port gets the P_Keys of the adapter that it faces. */
    List<TableWrite> tablesFor(SubnetPort port, Subnet subnet) {
        List<TableWrite> writes = new ArrayList<>();
        // Enforcement that is on shows that an earlier manager had partitions, which must then be undone.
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
     * The table of an adapter's port. Everyone is at least a limited member of the default partition, and the manager a
     * full one, so all can reach it.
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
        return partitions.stream()
                .filter(partition -> partition.number == Pkey.partitionOf(pkey))
                .mapToInt(Partition::serviceLevel)
                .findFirst()
                .orElse(0);
    }
}
