package io.rdmasim.analysis.kernellog;

import io.rdmasim.analysis.evidence.Place;
import io.rdmasim.analysis.evidence.Words;
import java.util.Optional;

/**
 * A line of a kernel's log or trace, without the prefix that the recording tool gave it.
 *
 * @param task the thread, if the line names it
 * @param name the tracepoint or the traced function; nothing for a message
 * @param text the message, a tracepoint's fields, or a function's caller if the trace has it
 */
public record LogLine(Place place, Form form, String task, String name, String text) {
    /** What wrote the line. */
    public enum Form {
        MESSAGE,
        TRACEPOINT,
        FUNCTION,
        /** The heading of a trace. What follows is another recording than what came before. */
        HEADING
    }

    /** Returns the value of a tracepoint's field, or an empty string if it has none. */
    String field(String key) {
        int start = (" " + text).indexOf(" " + key + "=");
        if (start < 0) {
            return "";
        }
        int end = text.indexOf(' ', start);
        return text.substring(start + key.length() + 1, end < 0 ? text.length() : end);
    }

    /** Returns the time from an earlier line to this one, if both have a time. */
    Optional<Long> nanosSince(LogLine earlier) {
        return place.nanos() == Place.NO_TIME || earlier.place.nanos() == Place.NO_TIME
                ? Optional.empty()
                : Optional.of(place.nanos() - earlier.place.nanos());
    }

    /** Says how long after an earlier line this one is, as in "15 us after", or just "after" if that is not known. */
    String after(LogLine earlier) {
        return nanosSince(earlier).map(nanos -> Words.span(nanos) + " after").orElse("after");
    }
}
