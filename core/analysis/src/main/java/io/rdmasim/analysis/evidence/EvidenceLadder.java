package io.rdmasim.analysis.evidence;

import java.util.function.Consumer;

/** Draws packets as a ladder while they are read. A new heading begins wherever the pair of hosts changes. */
public final class EvidenceLadder implements Consumer<DecodedEvent> {
    private static final int WIDTH = 48;

    private final Consumer<String> out;
    private String left = "";
    private String right = "";

    public EvidenceLadder(Consumer<String> out) {
        this.out = out;
    }

    @Override
    public void accept(DecodedEvent event) {
        String from = event.place().node();
        String to = event.peer();
        if (!(from.equals(left) && to.equals(right)) && !(from.equals(right) && to.equals(left))) {
            left = from;
            right = to;
            draw("time", "packet", left + " ".repeat(Math.max(1, WIDTH - left.length() - right.length())) + right, "");
        }
        String label = " " + event.label() + " ";
        String shaft = "-".repeat(Math.max(2, WIDTH - label.length() - 4));
        draw(
                Words.time(event.place().nanos()),
                String.valueOf(event.place().number()),
                from.equals(left) ? "---" + label + shaft + ">" : "<" + shaft + label + "---",
                event.remark());
    }

    private void draw(String time, String number, String middle, String remark) {
        out.accept("%11s %7s |%s| %s".formatted(time, number, middle, remark).stripTrailing());
    }
}
