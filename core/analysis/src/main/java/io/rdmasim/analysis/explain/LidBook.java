package io.rdmasim.analysis.explain;

import io.rdmasim.sim.observe.Address;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Who had each LID, and when. */
public final class LidBook {
    private static final int LMC_BITS = 0b111;

    private final Map<Long, NavigableMap<Long, Integer>> owners = new HashMap<>();

    /** Takes any event, and learns from those that give a port its LIDs. */
    public void add(Occurrence event) {
        if (event.is("port.lid") && event.get("lid") != 0) {
            for (long offset = 0; offset < 1L << (event.get("lmc") & LMC_BITS); offset++) {
                owners.computeIfAbsent(event.get("lid") + offset, unused -> new TreeMap<>())
                        .put(event.time(), event.node());
            }
        }
    }

    /** The last node that was given this LID up to a time, or -1. */
    public int ownerAt(long lid, long time) {
        Map.Entry<Long, Integer> owner =
                owners.getOrDefault(lid, Collections.emptyNavigableMap()).floorEntry(time);
        return owner == null ? -1 : owner.getValue();
    }

    /** The node that an event's address field names, or -1. */
    public int nodeIn(Occurrence event, String field) {
        long address = event.get(field);
        if (Address.isNode(address)) {
            return Address.node(address);
        }
        NavigableMap<Long, Integer> history = owners.get(address);
        return history == null
                ? -1
                : Objects.requireNonNullElse(history.floorEntry(event.time()), history.firstEntry())
                        .getValue();
    }
}
