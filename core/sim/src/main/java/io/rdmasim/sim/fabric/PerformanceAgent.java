package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.ClassPortInfo;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.PerformanceMad;
import io.rdmasim.sim.wire.PortCounter;
import java.util.List;
import java.util.stream.IntStream;

/** The performance management agent, which reads and clears a node's port counters. */
final class PerformanceAgent {
    private PerformanceAgent() {}

    static Mad answer(Node node, Mad request, Port inPort) {
        if (request.attribute() == ClassPortInfo.ATTRIBUTE) {
            return PerformanceMad.classPortInfo(request);
        }
        if (request.attribute() != PerformanceMad.COUNTERS && request.attribute() != PerformanceMad.EXTENDED_COUNTERS) {
            return PerformanceMad.empty(request, Mad.STATUS_UNSUPPORTED);
        }
        int number = PerformanceMad.port(request);
        if (number != PerformanceMad.ALL_PORTS && number > node.spec().portCount()) {
            return PerformanceMad.empty(request, Mad.STATUS_INVALID_VALUE);
        }
        List<Port> ports = number == PerformanceMad.ALL_PORTS
                ? IntStream.rangeClosed(1, node.spec().portCount())
                        .mapToObj(node::port)
                        .toList()
                : List.of(number == 0 && !node.spec().isSwitch() ? inPort : node.port(number));
        for (PortCounter counter : PerformanceMad.toClear(request)) {
            ports.forEach(port -> port.count(counter, -port.counter(counter)));
        }
        return PerformanceMad.counters(
                request,
                counter ->
                        ports.stream().mapToLong(port -> port.counter(counter)).sum());
    }
}
