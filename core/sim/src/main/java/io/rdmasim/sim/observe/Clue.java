package io.rdmasim.sim.observe;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Facts that one node saw at an instant. They draw no conclusion: findings are worked out from the clues of all nodes. */
public record Clue(Kind kind, long time, int node, List<Long> values) {
    public static final Comparator<Clue> TIMELINE =
            Comparator.comparingLong(Clue::time).thenComparingInt(Clue::node);

    /** What was seen, and the names of its values. Records hold these names, so they stay. */
    public enum Kind {
        /** An id was destroyed while its REQ was unanswered. The times count from its address query. */
        REQUEST_WITHDRAWN("guid id age_ps address_wait_ps"),
        /** An id that had fallen back to IDLE was asked for a queue pair's attributes. */
        ATTRIBUTES_REFUSED("remote_guid remote_id"),
        /** A REQ or a REP named a queue pair that an older id still held. */
        QPN_COLLISION("remote_guid qpn old_id old_state"),
        /** That older id has let go of it. */
        QPN_RELEASED("old_id"),
        /** The driver read another request from a send ring than the library had written. Once for each ring. */
        REQUEST_ALTERED("qpn written_at read_at opcode length read_opcode read_length"),
        /** The same for a completion, which goes the other way. */
        COMPLETION_ALTERED("written_at read_at wr_id status read_wr_id read_status"),
        /** A queue pair went, with receives of a shared queue that no completion will return. */
        RECEIVES_LOST("srq qpn count"),
        /** A shared queue was empty for a message, for the first time since it last lost receives. */
        SRQ_EMPTY("srq most_posted"),
        /** An SDP writer was waiting for room when its socket was closed or the run ended. */
        WRITER_ASLEEP("socket idle_ps credits free held unsignalled signalled unsent"),
        /** An app's first check of received data that failed. */
        DATA_CORRUPT("app bytes"),
        /** At the end, a queue pair in ERR had long held requests that it has not flushed. */
        REQUESTS_UNFLUSHED("qpn count"),
        /** At the end, a process still held an id whose last event it had read long before. */
        ID_KEPT("local_id dead_ps");

        private final String names;

        Kind(String names) {
            this.names = names;
        }

        EventType eventType() {
            return EventType.notable(
                    "clue." + name().toLowerCase(Locale.ROOT),
                    names().stream().map(EventType.Field::number).toArray(EventType.Field[]::new));
        }

        public List<String> names() {
            return List.of(names.split(" "));
        }
    }

    public static Clue of(Kind kind, long time, int node, long... values) {
        return new Clue(kind, time, node, LongStream.of(values).boxed().toList());
    }

    public long value(String name) {
        return values.get(kind.names().indexOf(name));
    }
}
