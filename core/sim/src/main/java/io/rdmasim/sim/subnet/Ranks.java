package io.rdmasim.sim.subnet;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Computes each switch's rank, which is its distance from the top of the fabric. */
final class Ranks {
    private static final int MOST_LEVELS = 8;

    private Ranks() {}

    /**
     * Ranks the switches for up/down routing. If no root is named or detected, the most central switch is used, because
     * any single root gives routes without a credit loop.
     */
    static int[] forUpDown(SwitchGraph graph, List<Long> named) {
        int[] roots = graph.where(at -> named.contains(graph.guids[at]));
        if (roots.length == 0) {
            roots = graph.where(at -> looksLikeRoot(graph, at));
        }
        if (roots.length == 0) {
            roots = IntStream.range(0, graph.size)
                    .mapToObj(at ->
                            new long[] {Arrays.stream(graph.distancesFrom(at)).sum(), graph.guids[at], at})
                    .sorted(Arrays::compare)
                    .limit(1)
                    .mapToInt(candidate -> (int) candidate[2])
                    .toArray();
        }
        return graph.distancesFrom(roots);
    }

    /**
     * Ranks the switches of a fat tree, or returns null if the fabric is not one. Unless roots are named, the tree must
     * be regular, with all its hosts on the lowest level.
     */
    static int @Nullable [] forFatTree(SwitchGraph graph, List<Long> named) {
        int[] roots = graph.where(at -> named.contains(graph.guids[at]));
        int[] leaves = graph.where(at -> graph.hostsAt[at] > 0);
        int[] depth = graph.distancesFrom(roots.length > 0 ? roots : leaves);
        int top = Arrays.stream(depth).max().orElse(0);
        int[] rank = roots.length > 0
                ? depth
                : Arrays.stream(depth).map(height -> top - height).toArray();
        return top >= 1 && top < MOST_LEVELS && (roots.length > 0 || isRegular(graph, rank, top)) ? rank : null;
    }

    /**
     * Applies OpenSM's test for a root switch: over 90% of the hosts are at one distance from it, and no other distance
     * has over 5% (updn_find_root_nodes_by_min_hop).
     */
    private static boolean looksLikeRoot(SwitchGraph graph, int candidate) {
        int[] distance = graph.distancesFrom(candidate);
        int[] hostsByDistance = new int[graph.size];
        IntStream.range(0, graph.size).forEach(at -> hostsByDistance[distance[at]] += graph.hostsAt[at]);
        int hosts = Arrays.stream(hostsByDistance).sum();
        return Arrays.stream(hostsByDistance).anyMatch(count -> 10 * count > 9 * hosts)
                && Arrays.stream(hostsByDistance)
                                .filter(count -> 20 * count > hosts)
                                .count()
                        == 1;
    }

    /**
     * Tells whether the tree is regular. No cable may join two switches of one level, and all switches of a level must
     * have the same numbers of neighbours and cables, upwards and downwards.
     */
    private static boolean isRegular(SwitchGraph graph, int[] rank, int lowest) {
        List<Set<List<List<Long>>>> shapes = Stream.<Set<List<List<Long>>>>generate(LinkedHashSet::new)
                .limit(lowest + 1L)
                .toList();
        for (int at = 0; at < graph.size; at++) {
            if (!cablesTo(graph, at, rank, rank[at]).isEmpty()) {
                return false;
            }
            shapes.get(rank[at])
                    .add(List.of(cablesTo(graph, at, rank, rank[at] - 1), cablesTo(graph, at, rank, rank[at] + 1)));
        }
        return shapes.stream().allMatch(level -> level.size() == 1);
    }

    /** Returns the sorted numbers of cables from a switch to each of its neighbours of rank {@code wanted}. */
    private static List<Long> cablesTo(SwitchGraph graph, int at, int[] rank, int wanted) {
        NavigableMap<Integer, Long> counts = new TreeMap<>();
        Arrays.stream(graph.neighbours[at])
                .filter(next -> next != SwitchGraph.NONE && rank[next] == wanted)
                .forEach(next -> counts.merge(next, 1L, Long::sum));
        return counts.values().stream().sorted().toList();
    }
}
