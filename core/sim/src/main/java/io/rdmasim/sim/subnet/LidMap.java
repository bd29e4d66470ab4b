package io.rdmasim.sim.subnet;

import io.rdmasim.sim.wire.Lid;
import org.agrona.collections.Long2LongHashMap;

/** Gives each port a LID and remembers it, so a port that comes back has the one it had. */
final class LidMap {
    private final Long2LongHashMap lids = new Long2LongHashMap(Lid.NONE);

    void assign(Subnet subnet) {
        for (SubnetPort port : subnet.endPorts) {
            port.lid = lidOf(port.guid);
        }
        subnet.topLid = lids.size();
    }

    int lidOf(long portGuid) {
        if (!lids.containsKey(portGuid)) {
            lids.put(portGuid, lids.size() + 1L);
        }
        return (int) lids.get(portGuid);
    }
}
