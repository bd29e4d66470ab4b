package io.rdmasim.sim.observe;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Something that a node did at an instant. */
public sealed interface Observation {
    /** The order of every record. A stable sort by it gives the same sequence however the run was divided. */
    Comparator<Observation> TIMELINE =
            Comparator.comparingLong(Observation::time).thenComparingInt(Observation::node);

    long time();

    int node();

    /** A typed event; the values follow the type's fields. Most have no text. */
    record Occurrence(long time, int node, EventType type, long first, long second, long third, String text)
            implements Observation {
        /** The type of the event whose text is a line that an app printed. */
        public static final String PRINT = "app.print";

        /** Likewise for a line of the kernel's log. */
        public static final String KERNEL_LOG = "kernel.log";

        public long value(int field) {
            return switch (field) {
                case 0 -> first;
                case 1 -> second;
                case 2 -> third;
                default -> 0;
            };
        }

        /** Each field's label, or else its number. */
        public Map<String, Object> fields() {
            Map<String, Object> values = new LinkedHashMap<>();
            for (EventType.Field field : type.fields()) {
                long value = value(values.size());
                values.put(
                        field.name(),
                        field.labels().isEmpty()
                                ? (Object) value
                                : field.labels().get((int) value));
            }
            if (!text.isEmpty()) {
                values.put("text", text);
            }
            return values;
        }

        /** As the kernel prints a tracepoint or a line of its log, after its time. */
        public String traceLine() {
            if (type.name().equals(KERNEL_LOG)) {
                return text;
            }
            StringJoiner line = new StringJoiner(" ").add(type.name() + ":");
            fields().forEach((name, value) -> line.add(name + "=" + value));
            return line.toString();
        }
    }

    /** A frame leaving a host's port: from its LRH to its VCRC, or an Ethernet one without its FCS. */
    @SuppressWarnings("ArrayRecordComponent") // Written out once, never compared.
    record Capture(long time, int node, byte[] bytes) implements Observation {}
}
