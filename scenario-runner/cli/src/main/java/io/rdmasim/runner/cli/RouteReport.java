package io.rdmasim.runner.cli;

import io.rdmasim.analysis.RouteCheck;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SubnetPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The report that {@code topo} prints about a routing. */
final class RouteReport {
    private final Topology topology;
    private final Routing.Engine asked;
    private final Routing.Engine used;
    private final RouteCheck check;
    private final NavigableMap<Integer, Long> hops;
    private final long unreachable;
    private final @Nullable PortRef busiest;
    private final List<String> loop;

    RouteReport(Topology topology, Routing.Engine asked, SubnetPlan plan) {
        this.topology = topology;
        this.asked = asked;
        used = plan.engine();
        check = new RouteCheck(topology, plan);
        hops = check.pairsByHops().tailMap(0, true);
        unreachable = check.pairsByHops().getOrDefault(RouteCheck.UNREACHABLE, 0L);
        busiest = check.busiestLink();
        loop = check.creditLoop().stream().map(topology::describe).toList();
    }

    Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("routing", used.toString());
        fields.put("unreachable_pairs", unreachable);
        fields.put("pairs_by_hops", hops);
        fields.put("busiest_link", busiest == null ? "" : topology.describe(busiest));
        fields.put("busiest_link_paths", check.pathsBy(busiest));
        fields.put("credit_loop", loop);
        return fields;
    }

    String text() {
        RouteCheck.Pair example = check.unreachableExample();
        return String.join(
                System.lineSeparator(),
                "routing   " + used + (used == asked ? "" : ", as the fabric does not suit " + asked),
                "pairs     " + unreachable + " unreachable"
                        + (example == null
                                ? ""
                                : ", such as " + topology.describe(example.from()) + " to "
                                        + topology.describe(example.to()))
                        + hops.entrySet().stream()
                                .map(count -> "; " + count.getValue() + " at " + count.getKey() + " hops")
                                .collect(Collectors.joining()),
                "busiest   "
                        + (busiest == null
                                ? "none between switches"
                                : topology.describe(busiest) + ", with " + check.pathsBy(busiest) + " paths"),
                "loops     " + (loop.isEmpty() ? "no credit loop" : "a credit loop through " + String.join(", ", loop)),
                "");
    }
}
