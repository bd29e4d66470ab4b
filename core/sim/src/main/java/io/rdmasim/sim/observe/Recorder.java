package io.rdmasim.sim.observe;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.engine.Entity;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.Recorded;
import java.util.function.Supplier;

/** Records one node's events and counters in its shard's {@link Observer}, and keeps the node's digest. */
public final class Recorder {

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

    /** Returns the node's current time, for use in an event. */
    public long now() {
        return node.now();
    }

    /** The number of the node that it records for. */
    public int node() {
        return node.id();
    }

    public void count(Counter counter) {
        observer.add(counter, 1);
    }

    /**
     * Records an event according to its type. To avoid garbage, check {@link #isTracing} before creating an event that
     * only tracing records.
     */
    public void emit(Event event) {
        EventType type = event.type();
        if (type.isNotable()) {
            witness(type.fingerprint(event));
            observer.record(event);
        } else if (tracing && type.recorded() == Recorded.WHEN_TRACED) {
            observer.record(event);
        }
        if (event instanceof EvidenceEvent evidence) {
            observer.tally().evidence().add(evidence);
        }
    }

    public boolean isTracing() {
        return tracing;
    }

    /** Adds a line to the kernel's log. */
    public void log(String line) {
        emit(new DriverEvent.Log(now(), node(), line));
    }

    /** Adds a line to the kernel's log if the node is traced. */
    public void debug(Supplier<String> line) {
        if (tracing) {
            emit(new DriverEvent.DebugLog(now(), node(), line.get()));
        }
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
