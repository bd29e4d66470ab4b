package io.rdmasim.analysis.evidence;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A packet or a log line, decoded.
 *
 * @param type a dotted name, such as {@code cm.req}, or a tracepoint's name
 * @param peer a packet's destination; nothing for a log line
 * @param label a few words for a ladder's arrow
 * @param remark what the analysis makes of it, or nothing
 * @param connection the number of the first packet of its connection, or 0
 */
public record DecodedEvent(
        Place place,
        String type,
        String peer,
        String label,
        Map<String, Object> fields,
        String remark,
        long connection) {
    /** Formats the event as one line. */
    public String plain() {
        return Stream.of(
                        "%11s %7s"
                                .formatted(
                                        place.nanos() == Place.NO_TIME ? "-" : Words.time(place.nanos()),
                                        "#" + place.number()),
                        place.node() + (peer.isEmpty() ? "" : " > " + peer),
                        type,
                        fields.entrySet().stream()
                                .map(field -> field.getKey().equals("text")
                                        ? field.getValue().toString()
                                        : field.getKey() + "=" + field.getValue())
                                .collect(Collectors.joining(" ")),
                        remark.isEmpty() ? "" : "[" + remark + "]")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("  "));
    }

    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        if (place.nanos() != Place.NO_TIME) {
            json.put("time_ns", place.nanos());
        }
        json.put(place.unit(), place.number());
        json.put("node", place.node());
        json.put("type", type);
        if (!peer.isEmpty()) {
            json.put("to", peer);
        }
        json.putAll(fields);
        if (!remark.isEmpty()) {
            json.put("remark", remark);
        }
        return json;
    }
}
