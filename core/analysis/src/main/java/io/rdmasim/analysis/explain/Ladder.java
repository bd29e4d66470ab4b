package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.linux.ExitStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** A ladder diagram of one connection: the messages between its two hosts, and the events on each side. */
public final class Ladder implements Consumer<Event> {
    private static final int SIDE = 30;
    private static final int GAP = 40;

    /** Which way a message went, or where a note belongs. */
    public enum Place {
        TO_PASSIVE,
        TO_ACTIVE,
        ACTIVE,
        PASSIVE
    }

    /**
     * One line of the diagram.
     *
     * @param lost where a message was dropped; empty if it was not
     * @param data whether it is a packet of a queue pair, and no management datagram or note
     */
    public record Rung(long time, Place place, String text, String lost, boolean data) {}

    private final ConnectionFilter filter;
    private final IntFunction<String> names;
    private final List<Rung> rungs = new ArrayList<>();

    public Ladder(ConnectionFilter filter, IntFunction<String> names) {
        this.filter = filter;
        this.names = names;
    }

    /** Takes the events that the filter has let through. */
    @Override
    public void accept(Event event) {
        if (event instanceof PacketEvent.Dropped drop) {
            dropped(drop);
        } else if (event instanceof PacketEvent.Sent sent && sent.node() == filter.senderOf(sent)) {
            rungs.add(message(sent, ""));
        } else if (!note(event).isEmpty()) {
            rungs.add(new Rung(
                    event.time(),
                    event.node() == filter.host() ? Place.ACTIVE : Place.PASSIVE,
                    note(event),
                    "",
                    false));
        }
    }

    public List<Rung> rungs() {
        return List.copyOf(rungs);
    }

    public String active() {
        return names.apply(filter.host());
    }

    public String passive() {
        return filter.hosts().stream()
                .filter(node -> node != filter.host())
                .mapToObj(names)
                .collect(Collectors.joining(", "));
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>(List.of(line("time", active(), " ".repeat(GAP), passive())));
        for (Rung rung : rungs) {
            String time = String.format(Locale.ROOT, "%.6f", Time.toSeconds(rung.time));
            String label = " " + rung.text + " ";
            String shaft = "-".repeat(Math.max(2, (rung.lost.isEmpty() ? GAP : GAP - 8) - label.length() - 4));
            lines.add(
                    switch (rung.place) {
                        case ACTIVE -> line(time, rung.text, "", "");
                        case PASSIVE -> line(time, "", "", rung.text);
                        case TO_PASSIVE ->
                            line(time, "", "---" + label + shaft + (rung.lost.isEmpty() ? ">" : "X"), rung.lost);
                        case TO_ACTIVE ->
                            line(
                                    time,
                                    "",
                                    (rung.lost.isEmpty() ? "<" : " ".repeat(8) + "X") + shaft + label + "---",
                                    rung.lost);
                    });
        }
        return lines;
    }

    /** Marks a message as lost. A packet that its own port discards was never sent, so it gets a new rung. */
    private void dropped(PacketEvent.Dropped drop) {
        Rung lost = message(drop, "(%s at %s:%s)".formatted(drop.reason(), names.apply(drop.node()), drop.port()));
        for (int index = rungs.size() - 1; index >= 0 && drop.node() != filter.senderOf(drop); index--) {
            Rung sent = rungs.get(index);
            if (sent.place == lost.place && sent.text.equals(lost.text) && sent.lost.isEmpty()) {
                rungs.set(index, new Rung(sent.time, sent.place, sent.text, lost.lost, sent.data));
                return;
            }
        }
        rungs.add(lost);
    }

    private Rung message(PacketEvent packet, String lost) {
        PacketEvent.Headers headers = packet.headers();
        String kind = headers.kind().name();
        String text =
                kind.substring(kind.indexOf('_') + 1) + (headers.isRc() ? " psn " + Words.hex(headers.psn()) : "");
        return new Rung(
                packet.time(),
                filter.senderOf(packet) == filter.host() ? Place.TO_PASSIVE : Place.TO_ACTIVE,
                text,
                lost,
                headers.isData());
    }

    private String note(Event event) {
        // The end of a connection that has a number has its own note.
        if (event instanceof AppEvent.GaveUp gaveUp && filter.isPair()) {
            return "gives up: " + gaveUp.why();
        }
        if (event instanceof ConnectionEvent.Established) {
            return "established";
        }
        if (event instanceof ConnectionEvent.Closed) {
            return "closed";
        }
        if (event instanceof ConnectionEvent.Lost lost) {
            return "lost: " + lost.why();
        }
        if (event instanceof ConnectionEvent.Failed failed) {
            return "failed: " + failed.why();
        }
        if (event instanceof VerbsEvent.CompletionError error) {
            return error.status().name();
        }
        if (event instanceof IbCmEvent.Timeout timeout) {
            return "timeout in " + timeout.state();
        }
        if (event instanceof IbCmEvent.RejSent reject) {
            return "rejects, reason " + reject.reason();
        }
        if (event instanceof IbCmEvent.Refused refused) {
            return refused.why().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
        if (event instanceof AppEvent.Failed failed) {
            return failed.name() + " fails";
        }
        if (event instanceof ProgramEvent.Exited exit) {
            return exit.name() + " " + new ExitStatus(exit.status(), exit.signal());
        }
        if (event instanceof FaultEvent.Begin begin) {
            return "fault %s: %s".formatted(begin.fault(), begin.action());
        }
        if (event instanceof FaultEvent.End end) {
            return "fault %s ends".formatted(end.fault());
        }
        if (event instanceof FabricEvent.PortStateChanged port) {
            return "port %s %s".formatted(port.port(), port.state());
        }
        return "";
    }

    private static String line(String time, String left, String middle, String right) {
        return ("%11s %" + SIDE + "s |%-" + GAP + "s| %s")
                .formatted(time, left, middle, right)
                .stripTrailing();
    }
}
