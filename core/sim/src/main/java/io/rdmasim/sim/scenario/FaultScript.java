package io.rdmasim.sim.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.RandomStreams;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Turns faults into steps on one shard. Every shard makes the same choices, and each applies them to its own nodes and
 * its own ends of links.
 */
final class FaultScript {
    private static final Field KIND = Field.choice("do", Fault.Kind.values());
    private static final EventType BEGIN = EventType.notable("fault.begin", Field.number("fault"), KIND);
    private static final EventType END = EventType.notable("fault.end", Field.number("fault"), KIND);

    private final Scenario scenario;
    private final Shard shard;
    private final IntFunction<@Nullable Node> nodes;
    private int steps;

    FaultScript(Scenario scenario, Shard shard, IntFunction<@Nullable Node> nodes) {
        this.scenario = scenario;
        this.shard = shard;
        this.nodes = nodes;
    }

    void schedule() {
        for (int index = 0; index < scenario.faults().size(); index++) {
            Fault fault = scenario.faults().get(index);
            RandomGenerator random = RandomStreams.of(scenario.seed(), RandomStreams.SCENARIO, "pick-" + index);
            long at = fault.at();
            for (int repetition = 0; repetition < fault.times() && at < scenario.duration(); repetition++) {
                Strike strike = new Strike(index, steps, fault.effect(), pick(fault, random));
                // A shard that the strike misses gets no step, so it stays idle.
                boolean hitsShard = !strike.ownNodes.isEmpty() || !strike.ownEnds.isEmpty();
                step(hitsShard, at, strike::begin);
                step(hitsShard, Time.plus(at, fault.length()), strike::end);
                at = Time.plus(at, fault.every());
            }
        }
    }

    private void step(boolean hitsShard, long time, Runnable action) {
        if (hitsShard && time < scenario.duration()) {
            shard.script(time, steps, action);
        }
        steps++;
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

    /** One repetition of a fault, as far as it concerns this shard. */
    private final class Strike {
        private final int faultIndex;
        private final int number;
        private final Fault.Effect effect;
        private final Set<Node> ownNodes = new LinkedHashSet<>();
        private final Set<LinkEnd> ownEnds = new LinkedHashSet<>();

        Strike(int faultIndex, int number, Fault.Effect effect, List<Fault.Target> targets) {
            this.faultIndex = faultIndex;
            this.number = number;
            this.effect = effect;
            boolean actsOnLinks = effect.kind() != Fault.Kind.RESTART && effect.kind() != Fault.Kind.DROP;
            for (Fault.Target target : targets) {
                Node node = nodes.apply(target.node());
                if (node != null) {
                    ownNodes.add(node);
                }
                if (actsOnLinks) {
                    target.ports().forEach(port -> {
                        addEnd(port);
                        addEnd(scenario.topology().peerOf(port));
                    });
                }
            }
        }

        private void addEnd(PortRef port) {
            Node node = nodes.apply(port.node());
            if (node != null) {
                ownEnds.add(node.port(port.port()).link());
            }
        }

        void begin() {
            announce(BEGIN);
            switch (effect.kind()) {
                case PORT_DOWN -> ownEnds.forEach(end -> end.unplug(number));
                case PORT_UP -> ownEnds.forEach(LinkEnd::plugIn);
                case RESTART -> onHosts(Host::stopApps);
                case CRASH -> {
                    onHosts(Host::crash);
                    ownEnds.forEach(end -> end.darken(number));
                }
                case LATENCY, LOSS ->
                    ownEnds.forEach(end -> end.impair(
                            new LinkEnd.Impairment(number, effect.delay(), effect.jitter(), effect.lossRate())));
                case DROP -> onHosts(host -> host.filter().add(number, effect.packets(), effect.count()));
            }
        }

        void end() {
            announce(END);
            ownEnds.forEach(end -> end.lift(number));
            switch (effect.kind()) {
                case RESTART -> onHosts(Host::resumeApps);
                case CRASH -> onHosts(Host::powerOn);
                case DROP -> onHosts(host -> host.filter().lift(number));
                case PORT_DOWN, PORT_UP, LATENCY, LOSS -> {}
            }
        }

        @SuppressWarnings("EnumOrdinal") // An index into the event's labels.
        private void announce(EventType type) {
            ownNodes.forEach(
                    node -> node.recorder().emit(type, faultIndex, effect.kind().ordinal()));
        }

        private void onHosts(Consumer<Host> action) {
            ownNodes.forEach(node -> action.accept((Host) node));
        }
    }
}
