package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EIO;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** A completion channel, or a context's file of asynchronous events. Each read takes one event. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class EventFile extends OpenFile {
    enum Kind {
        COMPLETION(8),
        ASYNC(16);

        private final int eventBytes;

        Kind(int eventBytes) {
            this.eventBytes = eventBytes;
        }
    }

    /**
     * An object's events in one file. Destroying the object tells the library how many were read, and the library waits
     * until the program has acknowledged as many.
     */
    final class Source {
        private final long element;
        private int reported;

        private Source(long element) {
            this.element = element;
        }

        void raise(int type) {
            if (!closed) {
                events.add(new Event(this, type));
                changed();
            }
        }

        /** Discards the events that have not been read, and returns how many have been. */
        int retire() {
            events.removeIf(event -> event.source == this);
            return reported;
        }
    }

    private record Event(Source source, int type) {}

    private final Kind kind;
    private final ArrayDeque<Event> events = new ArrayDeque<>();
    private boolean closed;

    EventFile(LinuxMachine machine, Kind kind) {
        super(machine);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }

    /** Adds a source. Its events name {@code element}, which is the library's own pointer or a port's number. */
    Source source(long element) {
        return new Source(element);
    }

    @Override
    public long read(Call call, IoVector buffers) {
        if (events.isEmpty()) {
            require(!closed, EIO);
            throw call.wouldBlock(this, false, () -> poll() != 0);
        }
        require(buffers.length() >= kind.eventBytes, EINVAL);
        Event event = events.remove();
        event.source.reported++;
        ByteBuffer out = UserMemory.newStruct(kind.eventBytes).putLong(event.source.element);
        if (kind == Kind.ASYNC) {
            out.putInt(event.type);
        }
        return buffers.scatter(0, out.array());
    }

    @Override
    public int poll() {
        return !events.isEmpty() ? POLLIN : closed ? POLLERR : 0;
    }

    /** Discards all events and makes reads fail with EIO, as ib_uverbs_free_event_queue does. */
    void close() {
        closed = true;
        events.clear();
        changed();
    }

    @Override
    protected void release() {
        close();
    }
}
