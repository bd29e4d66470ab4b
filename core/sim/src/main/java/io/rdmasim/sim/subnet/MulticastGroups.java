package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.MulticastTable;
import io.rdmasim.sim.host.sa.MulticastClient;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.MemberRecord;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.SaMad;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The SA's multicast groups and their spanning trees. A group is created by its first join and deleted when its last
 * member leaves. A join is answered at once, so a member may send before the switches' tables are written. OpenSM also
 * only schedules that work (osm_sm_reroute_mlid).
 */
final class MulticastGroups {
    private record Group(int lid, int qkey, int mtu, Set<Long> members) {}

    private final SmpQueue smps;
    private final int broadcastMtu;
    private final Map<Gid, Group> groups = new LinkedHashMap<>();
    private final BitSet lidsInUse = new BitSet();

    /** The blocks written to each switch, by switch GUID and attribute modifier. An unconfirmed block is null. */
    private final Long2ObjectHashMap<Map<Integer, @Nullable Payload>> programmed = new Long2ObjectHashMap<>();

    private @Nullable Subnet subnet;
    private boolean writing;
    private boolean stale;

    MulticastGroups(SmpQueue smps, int broadcastMtu) {
        this.smps = smps;
        this.broadcastMtu = broadcastMtu;
    }

    /**
     * Adopts a newly swept subnet: removes the ports that are gone from their groups, and rebuilds the trees
     * (drop_mgr_remove_port in OpenSM).
     */
    void serve(Subnet configured) {
        subnet = configured;
        configured.switches.stream().filter(node -> !node.wasOurs).forEach(node -> programmed.remove(node.guid));
        groups.values().forEach(group -> group.members.removeIf(guid -> configured.endPort(guid) == null));
        changed();
    }

    void close() {
        smps.close();
    }

    /** Returns one record for each member of each group. */
    Stream<MemberRecord> records() {
        return groups.entrySet().stream()
                .flatMap(entry ->
                        entry.getValue().members.stream().map(guid -> record(entry.getKey(), entry.getValue(), guid)));
    }

    Mad answer(Mad request) {
        MemberRecord asked = MemberRecord.decode(SaMad.record(request));
        SubnetPort port = requireNonNull(subnet).endPort(asked.port().guid());
        Group group = groups.get(asked.group());
        boolean joins = request.method() == Mad.SET;
        if (port == null || !asked.group().isMulticast() || (group == null ? !joins : group.qkey != asked.qkey())) {
            return SaMad.response(request, SaMad.STATUS_INVALID, List.of());
        }
        if (group == null) {
            int index = lidsInUse.nextClearBit(0);
            if (index == SwitchInfo.MULTICAST_CAPACITY) {
                return SaMad.response(request, SaMad.STATUS_NO_RESOURCES, List.of());
            }
            lidsInUse.set(index);
            group = new Group(
                    Lid.FIRST_MULTICAST + index, asked.qkey(), mtuOf(asked.group(), port), new LinkedHashSet<>());
            groups.put(asked.group(), group);
        }
        if (joins ? group.members.add(port.guid) : group.members.remove(port.guid)) {
            changed();
        }
        return SaMad.response(
                request,
                Mad.STATUS_OK,
                List.of(record(asked.group(), group, port.guid).encode()));
    }

    /**
     * Returns the MTU of a new group. OpenSM creates the broadcast group itself, with the MTU from its configuration
     * (osm_prtn_add_mcgroup).
     */
    private int mtuOf(Gid group, SubnetPort creator) {
        int most = creator.info().mtu();
        return group.equals(MulticastClient.BROADCAST) ? Math.min(broadcastMtu, most) : most;
    }

    private static MemberRecord record(Gid name, Group group, long member) {
        return new MemberRecord(name, Gid.of(member), group.qkey, group.lid, group.mtu);
    }

    /** Rebuilds and writes the multicast tables. Changes made during the writing are merged into one more pass. */
    private void changed() {
        groups.values().stream()
                .filter(group -> group.members.isEmpty())
                .forEach(group -> lidsInUse.clear(group.lid - Lid.FIRST_MULTICAST));
        groups.values().removeIf(group -> group.members.isEmpty());
        stale = writing;
        if (writing || (groups.isEmpty() && programmed.isEmpty())) {
            return;
        }
        writing = true;
        List<SubnetNode> switches = requireNonNull(subnet).switches;
        List<MulticastTable> tables =
                Stream.generate(MulticastTable::new).limit(switches.size()).toList();
        groups.values().forEach(group -> addTree(group, switches, tables));
        switches.forEach(node -> write(node, tables.get(node.index)));
        smps.drain(() -> {
            writing = false;
            if (stale) {
                changed();
            }
        });
    }

    /** Adds a group's tree to the tables. It is the part of the sweep's breadth-first tree that joins the members. */
    private void addTree(Group group, List<SubnetNode> switches, List<MulticastTable> tables) {
        int[] membersBelow = new int[switches.size()];
        int total = 0;
        for (long guid : group.members) {
            SubnetPort leafPort = requireNonNull(requireNonNull(subnet).endPort(guid)).peer;
            if (leafPort != null && leafPort.node.isSwitch) {
                tables.get(leafPort.node.index).add(group.lid, leafPort.number);
                membersBelow[leafPort.node.index]++;
                total++;
            }
        }
        for (int index = switches.size() - 1; index > 0; index--) {
            if (membersBelow[index] > 0 && membersBelow[index] < total) {
                SubnetPort up = uplinkOf(switches.get(index));
                SubnetPort down = requireNonNull(up.peer);
                tables.get(index).add(group.lid, up.number);
                tables.get(down.node.index).add(group.lid, down.number);
                membersBelow[down.node.index] += membersBelow[index];
            }
        }
    }

    private static SubnetPort uplinkOf(SubnetNode node) {
        return Arrays.stream(node.ports)
                .filter(port -> port.peer != null && port.peer.node.isSwitch)
                .min(Comparator.comparingInt(port -> requireNonNull(port.peer).node.index))
                .orElseThrow();
    }

    private void write(SubnetNode node, MulticastTable table) {
        Map<Integer, @Nullable Payload> inPlace = programmed.computeIfAbsent(node.guid, unused -> new TreeMap<>());
        // Blocks are written even to switches outside a group's tree, to clear an earlier master's entries.
        NavigableSet<Integer> blocks = MulticastTable.blocksFor(lidsInUse, node.ports.length - 1);
        blocks.addAll(inPlace.keySet());
        for (int block : blocks) {
            Payload data = table.block(block);
            if (!data.equals(inPlace.get(block))) {
                inPlace.put(block, null);
                smps.set(
                        node.ports[0].route(),
                        Smp.MULTICAST_FORWARDING_TABLE,
                        block,
                        data,
                        unused -> inPlace.put(block, data));
            }
        }
    }
}
