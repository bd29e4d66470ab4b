package io.rdmasim.sim.subnet;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.PathRecord;
import java.util.HexFormat;
import org.agrona.collections.Long2ObjectHashMap;

/** What a master knows of its subnet, for a person to read. */
public final class SubnetView {
    private final Subnet subnet;
    private final PortPolicy policy;
    private final int queueLength;

    SubnetView(Subnet subnet, PortPolicy policy, int queueLength) {
        this.subnet = subnet;
        this.policy = policy;
        this.queueLength = queueLength;
    }

    /** The requests that wait at the administrator. */
    public int queueLength() {
        return queueLength;
    }

    public Table endPorts(Topology topology) {
        Long2ObjectHashMap<String> names = new Long2ObjectHashMap<>();
        topology.nodes().forEach(node -> names.put(node.guid(), node.name()));
        return Table.of(
                "end ports",
                "node port guid lid",
                subnet.endPorts.stream()
                        .map(port -> Table.row(
                                names.getOrDefault(port.node.guid, ""),
                                port.number,
                                "0x" + HexFormat.of().toHexDigits(port.guid),
                                port.lid)));
    }

    /** Lists the path records that the SA would return for two port GUIDs. */
    public Table paths(long fromGuid, long toGuid) {
        return Table.of(
                "paths",
                "slid dlid pkey sl mtu packet_life_time",
                new PathSearch(subnet, policy, PathRecord.query(0, 0, Gid.of(fromGuid), Gid.of(toGuid), 0))
                        .paths().stream()
                                .map(path -> Table.row(
                                        path.slid(),
                                        path.dlid(),
                                        Table.hex(path.pkey()),
                                        path.serviceLevel(),
                                        path.mtu(),
                                        path.packetLifeTime())));
    }
}
