package io.rdmasim.local.replay;

import io.rdmasim.analysis.explain.ConnectionFilter;
import io.rdmasim.analysis.explain.Ladder;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.linux.Launcher;
import io.rdmasim.sim.scenario.program.NoLauncher;
import io.rdmasim.sim.wire.Qpn;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A query for a run's events, as the user wrote it. A null component does not restrict the events.
 *
 * @param prefix what an error puts before a component's name, such as {@code --} for an option
 */
public record EventQuery(
        String prefix,
        @Nullable String node,
        @Nullable String connection,
        @Nullable String qp,
        @Nullable String type,
        @Nullable String from,
        @Nullable String until) {
    public long first() {
        return from == null ? 0 : setting("from", from).time();
    }

    public long last() {
        return until == null ? Time.NEVER : setting("until", until).time();
    }

    public BitSet nodes(StoredRun run) {
        return run.file().selectors().chosen(node == null ? null : setting("node", node));
    }

    public Optional<ConnectionFilter> filter(StoredRun run) {
        return Optional.ofNullable(connection).map(name -> Connections.find(run, setting("connection", name)));
    }

    /** Returns a filter for all conditions of the query except {@code connection}. */
    public Predicate<Event> over(StoredRun run) {
        long first = first();
        long last = last();
        BitSet nodes = nodes(run);
        Predicate<String> types = Glob.matcher(type == null ? "*" : type);
        long qpn = qp == null ? 0 : setting("qp", qp).integer(1, Qpn.MULTICAST);
        return event -> event.time() >= first
                && event.time() <= last
                && nodes.get(event.node())
                && types.test(event.type().name())
                && (qpn == 0
                        || event.qpn() == qpn
                        || (event instanceof PacketEvent packet
                                && packet.headers().isData()
                                && packet.headers().toId() == qpn));
    }

    /** Checks the query, and returns a filter for all its conditions. */
    public Predicate<Event> wanted(StoredRun run) {
        return filter(run).map(filter -> over(run).and(filter)).orElseGet(() -> over(run));
    }

    /** Passes on every event up to {@code until}, whether or not the query selects it. */
    public void scan(StoredRun run, Consumer<Event> consumer) {
        long last = last();
        try (Timeline events = run.events()) {
            for (Event event = events.next(); event != null && event.time() <= last; event = events.next()) {
                consumer.accept(event);
            }
        }
    }

    /**
     * Checks the query, and returns an action that passes the selected events to a consumer. {@code text} is given all
     * events, so that it can name nodes.
     */
    public Consumer<Consumer<Event>> select(StoredRun run, EventText text) {
        Predicate<Event> wanted = wanted(run);
        return consumer -> scan(run, event -> {
            text.learn(event);
            if (wanted.test(event)) {
                consumer.accept(event);
            }
        });
    }

    /**
     * Returns the connection's ladder diagram. It shows packets if the run can be executed again, and otherwise only
     * recorded events. A run with real programs is executed only if {@code launcher} starts them.
     */
    public Ladder ladder(StoredRun run, Supplier<AppClasses> classes, Launcher launcher) {
        return ladder(run, classes, launcher, Long.MAX_VALUE);
    }

    /** Returns the ladder with only its first {@code dataPackets} data packets, and with all that were dropped. */
    public Ladder ladder(StoredRun run, Supplier<AppClasses> classes, Launcher launcher, long dataPackets) {
        ConnectionFilter filter = filter(run)
                .orElseThrow(() -> new BadInputException(prefix + "connection", "a ladder needs one, as in h9/3"));
        EventText text = new EventText(run.file().scenario().topology());
        Ladder ladder = new Ladder(filter, text::name);
        if (run.whyNotRepeatable().isPresent() || (run.file().hasPrograms() && launcher instanceof NoLauncher)) {
            select(run, text).accept(ladder);
        } else {
            AtomicLong sent = new AtomicLong();
            Predicate<Event> drawn = over(run)
                    .and(event -> !(event instanceof PacketEvent.Received))
                    .and(event -> !(event instanceof PacketEvent.Sent packet
                                    && packet.headers().isData())
                            || sent.incrementAndGet() <= dataPackets);
            Connections.traced(run, run.executable(classes).allowing(launcher), filter, drawn, Time.plus(last(), 1))
                    .forEach(ladder);
        }
        return ladder;
    }

    private Setting setting(String name, String text) {
        return Setting.of(prefix + name, "", text);
    }
}
