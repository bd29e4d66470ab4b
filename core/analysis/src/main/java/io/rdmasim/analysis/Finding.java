package io.rdmasim.analysis;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A known pattern of failure that a run has shown.
 *
 * @param message what happened in its first occurrence, and what to do about it
 * @param evidence the observations of that occurrence
 */
public record Finding(Kind kind, int count, String message, List<Evidence> evidence) {
    /** The patterns. */
    public enum Kind {
        CONNECT_ABANDONED,
        RING_LAYOUT_MISMATCH,
        STALE_CONNECTION,
        SRQ_STARVED,
        SDP_WRITER_STALLED,
        NOT_SIMULATED;

        public String metric() {
            return "findings." + this;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** One observation by a node that supports the finding. */
    public record Evidence(long time, String node, String observed, Map<String, Long> values) {}
}
