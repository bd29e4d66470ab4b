package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** One connection's messages between its two hosts, and what each side made of them. */
public final class Ladder implements Consumer<Occurrence> {
    private static final int SIDE = 30;
    private static final int GAP = 40;

    /** Which way a message went, or where a note belongs. */
    public enum Place {
        TO_PASSIVE,
        TO_ACTIVE,
        ACTIVE,
        PASSIVE
    }

    /** {@code lost} tells where a message was dropped, and is empty if it was not. */
    public record Rung(long time, Place place, String text, String lost) {}

    private final ConnectionStory story;
    private final IntFunction<String> names;
    private final List<Rung> rungs = new ArrayList<>();

    public Ladder(ConnectionStory story, IntFunction<String> names) {
        this.story = story;
        this.names = names;
    }

    /** Takes the events of the story. */
    @Override
    public void accept(Occurrence event) {
        if (event.is("packet.drop")) {
            dropped(event);
        } else if (event.is("packet.send") && event.node() == story.nodeIn(event, "from")) {
            rungs.add(message(event, ""));
        } else if (!note(event).isEmpty()) {
            rungs.add(new Rung(
                    event.time(), event.node() == story.host() ? Place.ACTIVE : Place.PASSIVE, note(event), ""));
        }
    }

    public List<Rung> rungs() {
        return List.copyOf(rungs);
    }

    public String active() {
        return names.apply(story.host());
    }

    public String passive() {
        return story.hosts().stream()
                .filter(node -> node != story.host())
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

    /** A packet that its own port discards was never sent, and has no rung yet. */
    private void dropped(Occurrence drop) {
        Rung lost = message(
                drop, "(%s at %s:%s)".formatted(drop.label("reason"), names.apply(drop.node()), drop.get("port")));
        for (int index = rungs.size() - 1; index >= 0 && drop.node() != story.nodeIn(drop, "from"); index--) {
            Rung sent = rungs.get(index);
            if (sent.place == lost.place && sent.text.equals(lost.text) && sent.lost.isEmpty()) {
                rungs.set(index, new Rung(sent.time, sent.place, sent.text, lost.lost));
                return;
            }
        }
        rungs.add(lost);
    }

    private Rung message(Occurrence packet, String lost) {
        String kind = packet.label("packet");
        String text = kind.substring(3).toUpperCase(Locale.ROOT)
                + (kind.startsWith("rc.") ? " psn " + Words.hex(packet.get("psn")) : "");
        return new Rung(
                packet.time(),
                story.nodeIn(packet, "from") == story.host() ? Place.TO_PASSIVE : Place.TO_ACTIVE,
                text,
                lost);
    }

    private static String note(Occurrence event) {
        return switch (event.type().name()) {
            case "connection.established" -> "established";
            case "connection.lost" -> "lost: " + event.label("why");
            case "connection.failed" -> "failed: " + event.label("why");
            case "wc.error" -> event.label("status");
            case "cm.timeout" -> "timeout in " + event.label("state");
            case "cm.rej" -> "rejects, reason " + event.get("reason");
            case "cm.refused" -> event.label("why").toLowerCase(Locale.ROOT).replace('_', ' ');
            case "fault.begin" -> "fault %s: %s".formatted(event.get("fault"), event.label("do"));
            case "fault.end" -> "fault %s ends".formatted(event.get("fault"));
            case "port.state" -> "port %s %s".formatted(event.get("port"), event.label("state"));
            default -> "";
        };
    }

    private static String line(String time, String left, String middle, String right) {
        return ("%11s %" + SIDE + "s |%-" + GAP + "s| %s")
                .formatted(time, left, middle, right)
                .stripTrailing();
    }
}
