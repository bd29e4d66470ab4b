package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Shares regions among shards. Apps are busy at different times, and a round lasts as long as its busiest shard. So it
 * is not enough to even out the total: the hosts of each app are spread as well, and so are the ports.
 */
public final class RegionPlacement {
    /** A region, and its shares: its fraction of each app's hosts, then of the fabric's ports, and last the mean of all these. */
    private static final class WeightedRegion {
        final List<NodeSpec> nodes;
        final double[] shares;

        WeightedRegion(List<NodeSpec> nodes, double[] shares) {
            this.nodes = nodes;
            this.shares = shares;
        }

        double total() {
            return shares[shares.length - 1];
        }
    }

    private RegionPlacement() {}

    /** Gives each region, the heaviest first, to the shard that has least of what the region brings. */
    public static void spread(Scenario scenario, List<List<NodeSpec>> regions, int first, int shards, int[] shardOf) {
        long ports = regions.stream().mapToLong(RegionPlacement::portsOf).sum();
        List<WeightedRegion> weighted = regions.stream()
                .map(region -> weigh(region, scenario.apps(), ports))
                .sorted(Comparator.comparingDouble(WeightedRegion::total).reversed())
                .toList();
        double[][] held = new double[shards][scenario.apps().size() + 2];
        for (WeightedRegion region : weighted) {
            int best = IntStream.range(0, shards)
                    .boxed()
                    .min(Comparator.comparingDouble(shard -> overlap(region.shares, held[shard])))
                    .orElseThrow();
            Arrays.setAll(held[best], kind -> held[best][kind] + region.shares[kind]);
            region.nodes.forEach(node -> shardOf[node.id()] = first + best);
        }
    }

    private static WeightedRegion weigh(List<NodeSpec> region, List<Deployment> apps, long ports) {
        double[] shares = new double[apps.size() + 2];
        for (int app = 0; app < apps.size(); app++) {
            Set<Integer> hosts = apps.get(app).programs().keySet();
            shares[app] = (double) region.stream()
                            .filter(node -> hosts.contains(node.id()))
                            .count()
                    / Math.max(1, hosts.size());
        }
        shares[apps.size()] = (double) portsOf(region) / ports;
        shares[apps.size() + 1] = Arrays.stream(shares).sum() / (apps.size() + 1);
        return new WeightedRegion(region, shares);
    }

    private static long portsOf(List<NodeSpec> region) {
        return region.stream().mapToLong(NodeSpec::portCount).sum();
    }

    private static double overlap(double[] shares, double[] held) {
        double sum = 0;
        for (int kind = 0; kind < shares.length; kind++) {
            sum += shares[kind] * held[kind];
        }
        return sum;
    }
}
