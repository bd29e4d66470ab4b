package io.rdmasim.runner.page;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.wire.PortState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Gathers the intervals in which a port was not active, or a fault held a node. */
final class NodeStates implements Consumer<Event> {
    /** Intervals beyond this many are left out, and the picture says so. */
    private static final int MAX_SPANS = 200_000;

    /** What an interval is about: a port, for which {@code fault} is -1, or a fault, for which {@code port} is 0. */
    private record Subject(int node, int port, int fault) {}

    private static final class Span {
        final Subject subject;
        final long from;
        final String what;
        long until = Time.NEVER;

        Span(Subject subject, long from, String what) {
            this.subject = subject;
            this.from = from;
            this.what = what;
        }
    }

    private final List<Span> spans = new ArrayList<>();
    private final Map<Subject, Span> open = new HashMap<>();

    @Override
    public void accept(Event event) {
        if (event instanceof FabricEvent.PortStateChanged port) {
            change(
                    new Subject(event.node(), port.port(), -1),
                    event,
                    port.state() != PortState.ACTIVE,
                    port.state().name());
        } else if (event instanceof FaultEvent.Begin begin) {
            fault(begin, true);
        } else if (event instanceof FaultEvent.End end) {
            fault(end, false);
        }
    }

    /** Returns each interval as its node, port, state or fault, start and end. The end is -1 while it lasts. */
    List<List<?>> json() {
        return spans.stream()
                .<List<?>>map(span -> List.of(
                        span.subject.node,
                        span.subject.port,
                        span.what,
                        Time.toSeconds(span.from),
                        span.until == Time.NEVER ? -1 : Time.toSeconds(span.until)))
                .toList();
    }

    boolean isAbridged() {
        return spans.size() == MAX_SPANS;
    }

    private void fault(FaultEvent event, boolean begins) {
        // A fault that pulls cables needs no interval, because its ports have their own.
        if (!event.effect().isInstantaneous() && event.effect() != FaultEffect.CABLE_PULL) {
            change(new Subject(event.node(), 0, event.fault()), event, begins, event.action());
        }
    }

    private void change(Subject subject, Event event, boolean begins, String what) {
        Span ended = open.remove(subject);
        if (ended != null) {
            ended.until = event.time();
        }
        if (begins && !isAbridged()) {
            Span span = new Span(subject, event.time(), what);
            spans.add(span);
            open.put(subject, span);
        }
    }
}
