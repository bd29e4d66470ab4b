package io.rdmasim.runner.cli;

import io.rdmasim.kafka.Deadline;
import java.time.Duration;
import java.util.function.Supplier;

/** Progress on standard error. On a terminal the line is rewritten in place; a log gets fewer lines. */
final class ProgressLine {
    private final boolean terminal = Boolean.getBoolean("rdmasim.terminal");
    private Deadline next = new Deadline(Duration.ofMillis(500));
    private boolean shown;

    synchronized void show(Supplier<String> line) {
        if (next.hasPassed()) {
            System.err.print(terminal ? "\r" + line.get() + "\033[K" : line.get() + "\n");
            shown = true;
            next = new Deadline(Duration.ofMillis(terminal ? 200 : 5000));
        }
    }

    synchronized void clear() {
        if (terminal && shown) {
            System.err.print("\r\033[K");
        }
    }
}
