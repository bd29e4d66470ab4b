package io.rdmasim.sim.observe;

import java.util.List;
import java.util.NavigableMap;

/**
 * What the apps of one shard have done since its previous samples. Samples are not events: they have no place in the
 * timeline or in the digest, and only their sum is the same however a run is divided.
 *
 * @param longestWaits the longest wait so far, by node, of each host on which it has grown
 */
public record Samples(List<Sample> intervals, NavigableMap<Integer, Long> longestWaits) {}
