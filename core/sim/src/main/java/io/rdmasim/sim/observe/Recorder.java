package io.rdmasim.sim.observe;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.engine.Entity;
import java.util.Arrays;
import java.util.function.Supplier;

/** One node's way into its shard's {@link Observer}, and the keeper of that node's digest. */
public final class Recorder {
    private static final EventType KERNEL_LOG = EventType.notable(Observation.Occurrence.KERNEL_LOG);

    private static final EventType DEBUG_LOG = EventType.detail(Observation.Occurrence.KERNEL_LOG);

    private final Entity node;
    private final Observer observer;
    private final boolean capturing;
    private final boolean tracing;
    private long digest = Digest.EMPTY;

    public Recorder(Entity node, Observer observer) {
        this.node = node;
        this.observer = observer;
        capturing = observer.detail().captured().get(node.id());
        tracing = observer.detail().traced().get(node.id());
    }

    public Observer observer() {
        return observer;
    }

    public void spell(Spell.Kind kind, long from, long until) {
        observer.tally().spells().add(new Spell(kind, from, until));
    }

    public void count(Counter counter) {
        observer.add(counter, 1);
    }

    public void emit(EventType type, long first) {
        emit(type, first, 0, 0);
    }

    public void emit(EventType type, long first, long second) {
        emit(type, first, second, 0);
    }

    public void emit(EventType type, long first, long second, long third) {
        witness(Digest.fold(Digest.fold(Digest.fold(type.fingerprint(), first), second), third));
        if (type.isNotable() || tracing) {
            observer.record(
                    new Observation.Occurrence(node.now(), node.id(), type, new long[] {first, second, third}, ""));
        }
    }

    /** For a notable event with any number of values. */
    public void emitAll(EventType type, long... values) {
        long folded = type.fingerprint();
        for (long value : values) {
            folded = Digest.fold(folded, value);
        }
        witness(folded);
        trace(type, values);
    }

    /** For a type that {@link EventType#ofSide} made. */
    public void emit(EventType type, Side side, long... own) {
        long[] values = Arrays.copyOf(own, type.fields().size());
        long[] known = side.values();
        for (int field = own.length; field < values.length; field++) {
            values[field] = known[Side.FIELDS.indexOf(type.fields().get(field))];
        }
        emitAll(type, values);
    }

    public boolean isTracing() {
        return tracing;
    }

    /** Records an event that is no part of the digest. */
    public void trace(EventType type, long... values) {
        observer.record(new Observation.Occurrence(node.now(), node.id(), type, values, ""));
    }

    /** A notable event that carries a line of text. */
    public void say(EventType type, long first, String text) {
        witness(Digest.fold(Digest.fold(type.fingerprint(), first), text));
        observer.record(new Observation.Occurrence(node.now(), node.id(), type, new long[] {first}, text));
    }

    /** A line of the kernel's log. */
    public void log(String line) {
        say(KERNEL_LOG, 0, line);
    }

    /** A line that is logged only when tracing, so it is no part of the digest. */
    public void debug(Supplier<String> line) {
        if (tracing) {
            observer.record(new Observation.Occurrence(node.now(), node.id(), DEBUG_LOG, new long[0], line.get()));
        }
    }

    /** For the findings. It is an event too. */
    public void note(Clue.Kind kind, long... values) {
        emitAll(kind.eventType(), values);
        observer.tally().clues().add(Clue.of(kind, node.now(), node.id(), values));
    }

    /** Folds something that happened now into the digest. */
    public void witness(long fingerprint) {
        digest = Digest.fold(Digest.fold(digest, node.now()), fingerprint);
    }

    public boolean isCapturing() {
        return capturing;
    }

    public void capture(byte[] frame) {
        observer.record(new Observation.Capture(node.now(), node.id(), frame));
    }

    public long digest() {
        return digest;
    }
}
