package io.rdmasim.sim.subnet;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Pkey;
import io.rdmasim.sim.wire.SaMad;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the paths for one PathRecord query. The query may give each end by GID or LID, or omit one end. */
final class PathSearch {
    private static final long ENDS = PathRecord.BY_SGID | PathRecord.BY_SLID | PathRecord.BY_DGID | PathRecord.BY_DLID;

    private final Subnet subnet;
    private final PortPolicy policy;
    private final PathRecord asked;
    private final long components;
    private final int mostWanted;

    PathSearch(Subnet subnet, PortPolicy policy, Mad query) {
        this.subnet = subnet;
        this.policy = policy;
        asked = PathRecord.decode(SaMad.record(query));
        components = SaMad.components(query);
        mostWanted = PathRecord.mostWanted(query);
    }

    static boolean namesAnEnd(long components) {
        return (components & ENDS) != 0;
    }

    List<PathRecord> paths() {
        List<SubnetPort> destinations = ends(PathRecord.BY_DGID, asked.dgid(), PathRecord.BY_DLID, asked.dlid());
        List<PathRecord> paths = new ArrayList<>(1);
        for (SubnetPort source : ends(PathRecord.BY_SGID, asked.sgid(), PathRecord.BY_SLID, asked.slid())) {
            for (SubnetPort destination : destinations) {
                addPaths(source, destination, paths);
            }
        }
        return paths;
    }

    /** Tells why a query for which {@link #paths} is empty has no answer. */
    SubnetEvent.PathGap gap() {
        List<SubnetPort> sources = ends(PathRecord.BY_SGID, asked.sgid(), PathRecord.BY_SLID, asked.slid());
        List<SubnetPort> destinations = ends(PathRecord.BY_DGID, asked.dgid(), PathRecord.BY_DLID, asked.dlid());
        if (sources.stream().allMatch(port -> port.lidCount == 0)) {
            return SubnetEvent.PathGap.UNKNOWN_SOURCE;
        }
        if (destinations.stream().allMatch(port -> port.lidCount == 0)) {
            return SubnetEvent.PathGap.UNKNOWN_DESTINATION;
        }
        return sharedPkey(sources.get(0), destinations.get(0)) == 0
                ? SubnetEvent.PathGap.NO_PARTITION
                : SubnetEvent.PathGap.NO_ROUTE;
    }

    /** Returns the GUID of the destination, or 0 if the query names it by its LID or not at all. */
    long destinationGuid() {
        return gives(PathRecord.BY_DGID) ? asked.dgid().guid() : 0;
    }

    private List<SubnetPort> ends(long byGid, Gid gid, long byLid, int lid) {
        if (!gives(byGid) && !gives(byLid)) {
            return subnet.endPorts;
        }
        SubnetPort port = gives(byGid) ? subnet.endPort(gid.guid()) : subnet.endPortAt(lid);
        return port == null ? List.of() : List.of(port);
    }

    /** Adds the paths between two ports. With an LMC, path n joins the nth LID of each port. */
    private void addPaths(SubnetPort source, SubnetPort destination, List<PathRecord> paths) {
        int pkey = sharedPkey(source, destination);
        if (pkey == 0 || source.lidCount == 0 || destination.lidCount == 0) {
            return;
        }
        int count = Math.max(
                gives(PathRecord.BY_SLID) ? 1 : source.lidCount, gives(PathRecord.BY_DLID) ? 1 : destination.lidCount);
        for (int offset = 0; offset < Math.min(count, mostWanted); offset++) {
            int slid = gives(PathRecord.BY_SLID) ? asked.slid() : source.lid + offset % source.lidCount;
            int dlid = gives(PathRecord.BY_DLID) ? asked.dlid() : destination.lid + offset % destination.lidCount;
            trace(source, slid, destination, dlid, pkey).ifPresent(paths::add);
        }
    }

    /** Returns the source's first P_Key that matches one of the destination's and suits the query, or 0. */
    private int sharedPkey(SubnetPort source, SubnetPort destination) {
        List<Integer> theirs = policy.pkeysOf(destination, subnet);
        for (int own : policy.pkeysOf(source, subnet)) {
            boolean suits = !gives(PathRecord.BY_PKEY) || Pkey.partitionOf(own) == Pkey.partitionOf(asked.pkey());
            for (int other : theirs) {
                if (suits && Pkey.match(own, other)) {
                    return own;
                }
            }
        }
        return 0;
    }

    /**
     * Follows the forwarding tables to build a path record with the slowest link's rate. The result is empty at a dead
     * end or a loop, which tables loaded from a file may have.
     */
    private Optional<PathRecord> trace(SubnetPort source, int slid, SubnetPort destination, int dlid, int pkey) {
        SubnetPort narrowest = source;
        SubnetPort at = source;
        for (int hops = 0; at != destination; hops++) {
            if (at.node.isSwitch) {
                int out = at.node.table().portFor(dlid);
                at = out >= at.node.ports.length ? null : out == 0 ? at.node.ports[0] : at.node.ports[out].peer;
            } else {
                at = hops == 0 ? at.peer : null;
            }
            if (at == null || hops > DirectedRoute.MAX_HOPS) {
                return Optional.empty();
            }
            narrowest = at.number > 0 && (narrowest.number == 0 || at.gbps() < narrowest.gbps()) ? at : narrowest;
        }
        return Optional.of(new PathRecord(
                asked.serviceId(),
                Gid.of(destination.guid),
                Gid.of(source.guid),
                dlid,
                slid,
                0,
                0,
                0,
                pkey,
                policy.serviceLevelOf(pkey),
                Math.min(source.info().mtu(), destination.info().mtu()),
                narrowest.info().rate().pathRateCode(),
                source == destination ? 0 : PortPolicy.SUBNET_TIMEOUT));
    }

    private boolean gives(long component) {
        return (components & component) != 0;
    }
}
