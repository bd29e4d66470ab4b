package io.rdmasim.sim.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.RandomStreams;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;

/** Turns faults into steps for the nodes of one shard. Every shard makes the same choices, and each node acts on itself. */
public final class FaultScript {
    private static final Field KIND = Field.choice("do", Fault.Kind.values());
    private static final EventType BEGIN = EventType.notable("fault.begin", Field.number("fault"), KIND);
    private static final EventType END = EventType.notable("fault.end", Field.number("fault"), KIND);

    private final Scenario scenario;
    private final Map<Integer, Node> nodes;
    private int faults;
    private int repetitions;

    FaultScript(Scenario scenario, Map<Integer, Node> nodes) {
        this.scenario = scenario;
        this.nodes = nodes;
    }

    /** Faults are numbered in the order in which they are given. */
    public void schedule(Fault fault) {
        int index = faults++;
        RandomGenerator random = RandomStreams.of(scenario.seed(), RandomStreams.SCENARIO, "pick-" + index);
        long at = fault.at();
        for (int repetition = 0; repetition < fault.times() && at < scenario.duration(); repetition++) {
            int number = repetitions++;
            for (Strike strike : strikes(fault.effect(), index, number, pick(fault, random))) {
                strike.node.script(at, 2 * number, strike::begin);
                if (fault.length() < scenario.duration() - at) {
                    strike.node.script(at + fault.length(), 2 * number + 1, strike::end);
                }
            }
            at = Time.plus(at, fault.every());
        }
    }

    private static List<Fault.Target> pick(Fault fault, RandomGenerator random) {
        List<Fault.Target> targets = new ArrayList<>(fault.targets());
        if (fault.pick() < targets.size()) {
            for (int i = 0; i < fault.pick(); i++) {
                Collections.swap(targets, i, random.nextInt(i, targets.size()));
            }
        }
        return targets.subList(0, fault.pick());
    }

    /** A fault on a cable strikes both its ends. */
    private Collection<Strike> strikes(Fault.Effect effect, int faultIndex, int number, List<Fault.Target> targets) {
        Map<Integer, Strike> strikes = new TreeMap<>();
        IntFunction<Optional<Strike>> on = id -> Optional.ofNullable(nodes.get(id))
                .map(node -> strikes.computeIfAbsent(id, unused -> new Strike(node, faultIndex, number, effect)));
        boolean actsOnLinks = effect.kind().actsOnCables() || effect.kind() == Fault.Kind.CRASH;
        for (Fault.Target target : targets) {
            on.apply(target.node()).ifPresent(strike -> strike.targeted = true);
            for (PortRef port : actsOnLinks ? target.ports() : List.<PortRef>of()) {
                for (PortRef end : List.of(port, scenario.topology().peerOf(port))) {
                    on.apply(end.node())
                            .ifPresent(strike ->
                                    strike.ends.add(strike.node.port(end.port()).link()));
                }
            }
        }
        return strikes.values();
    }

    /** What one repetition of a fault does to one node: to the node itself if it is a target, and to its ends of cables. */
    private static final class Strike {
        final Node node;
        final Set<LinkEnd> ends = new LinkedHashSet<>();
        boolean targeted;

        private final int faultIndex;
        private final int number;
        private final Fault.Effect effect;

        Strike(Node node, int faultIndex, int number, Fault.Effect effect) {
            this.node = node;
            this.faultIndex = faultIndex;
            this.number = number;
            this.effect = effect;
        }

        void begin() {
            announce(BEGIN);
            switch (effect.kind()) {
                case PORT_DOWN -> ends.forEach(end -> end.unplug(number));
                case PORT_UP -> ends.forEach(LinkEnd::plugIn);
                case RESTART -> onHost(Host::stopApps);
                case CRASH -> {
                    onHost(Host::crash);
                    ends.forEach(end -> end.darken(number));
                }
                case LATENCY -> impair(LinkEnd.Mishap.NONE);
                case LOSS -> impair(LinkEnd.Mishap.LOSS);
                case CORRUPT -> impair(LinkEnd.Mishap.CORRUPTION);
                case DUPLICATE -> impair(LinkEnd.Mishap.DUPLICATION);
                case REORDER -> impair(LinkEnd.Mishap.REORDERING);
                case DEVICE_REMOVE -> onHost(Host::removeDevice);
                case ADDR_CHANGE -> onHost(Host::changeAddress);
                case DROP -> onHost(host -> host.filter().add(number, effect.packets(), effect.count()));
            }
        }

        void end() {
            announce(END);
            ends.forEach(end -> end.lift(number));
            switch (effect.kind()) {
                case RESTART -> onHost(Host::resumeApps);
                case CRASH -> onHost(Host::powerOn);
                case DROP -> onHost(host -> host.filter().lift(number));
                case DEVICE_REMOVE -> onHost(Host::restoreDevice);
                case PORT_DOWN, PORT_UP, LATENCY, LOSS, CORRUPT, DUPLICATE, REORDER, ADDR_CHANGE -> {}
            }
        }

        @SuppressWarnings("EnumOrdinal") // An index into the event's labels.
        private void announce(EventType type) {
            if (targeted) {
                node.recorder().emit(type, faultIndex, effect.kind().ordinal());
            }
        }

        private void impair(LinkEnd.Mishap mishap) {
            ends.forEach(end ->
                    end.impair(new LinkEnd.Impairment(number, effect.delay(), effect.jitter(), mishap, effect.rate())));
        }

        private void onHost(Consumer<Host> action) {
            if (targeted) {
                action.accept((Host) node);
            }
        }
    }
}
