package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.kafka.Role;
import io.rdmasim.kafka.WorkBoard;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How many services a local cluster has. */
final class ServiceCounts {
    @Option(names = "--node-services", paramLabel = "N", description = "How many node-services to start (default 1).")
    private @Nullable Integer nodeServices;

    @Option(
            names = "--switch-services",
            paramLabel = "N",
            description = "How many switch-services to start (default 1).")
    private @Nullable Integer switchServices;

    boolean isGiven() {
        return nodeServices != null || switchServices != null;
    }

    Map<Role, Integer> byRole() {
        Map<Role, Integer> counts = new EnumMap<>(Role.class);
        counts.put(Role.SWITCH, checked("--switch-services", switchServices));
        counts.put(Role.SM, 1);
        counts.put(Role.NODE, checked("--node-services", nodeServices));
        return counts;
    }

    List<String> asArguments() {
        Map<Role, Integer> counts = byRole();
        return List.of("--node-services=" + counts.get(Role.NODE), "--switch-services=" + counts.get(Role.SWITCH));
    }

    private static int checked(String option, @Nullable Integer count) {
        if (count != null && (count < 1 || count > WorkBoard.PARTITIONS)) {
            throw new BadInputException(option + " " + count, "must be from 1 to " + WorkBoard.PARTITIONS);
        }
        return count == null ? 1 : count;
    }
}
