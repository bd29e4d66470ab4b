package io.rdmasim.local.replay;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.sim.event.Event;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares a replay's events with those of a run's folder, which has no packets. Events that only tracing adds are left
 * out on both sides.
 */
final class EventVerifier implements Verifier {
    private final Timeline recorded;
    private final EventText text;
    private final boolean finished;
    private @Nullable Divergence divergence;
    private long compared;

    EventVerifier(StoredRun run) {
        recorded = run.events();
        text = new EventText(run.file().scenario().topology());
        finished = run.ending().isPresent();
    }

    @Override
    public void observed(Event event) {
        if (divergence != null || !event.type().isNotable()) {
            return;
        }
        text.learn(event);
        Event expected = nextNotable();
        if (event.equals(expected)) {
            compared++;
        } else if (expected != null || finished) {
            differ(expected, event);
        }
    }

    @Override
    public boolean hasDiverged() {
        return divergence != null;
    }

    @Override
    public Optional<Divergence> conclude(long until) {
        Event missed = divergence == null ? nextNotable() : null;
        if (missed != null && missed.time() < until) {
            differ(missed, null);
        }
        return Optional.ofNullable(divergence);
    }

    @Override
    public long compared() {
        return compared;
    }

    @Override
    public void close() {
        recorded.close();
    }

    private void differ(@Nullable Event expected, @Nullable Event actual) {
        long time =
                Math.min(expected == null ? Time.NEVER : expected.time(), actual == null ? Time.NEVER : actual.time());
        divergence = new Divergence(
                time,
                "event %s differs%n  recorded: %s%n  replayed: %s"
                        .formatted(
                                compared + 1,
                                expected == null ? "none" : text.plain(expected),
                                actual == null ? "none" : text.plain(actual)));
    }

    private @Nullable Event nextNotable() {
        Event event;
        do {
            event = recorded.next();
        } while (event != null && !event.type().isNotable());
        return event;
    }
}
