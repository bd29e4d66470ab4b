package io.rdmasim.sim.observe;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Digest;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Something that a node did at an instant. */
public sealed interface Observation {
    /** The order of every record. A stable sort by it gives the same sequence however the run was divided. */
    Comparator<Observation> TIMELINE =
            Comparator.comparingLong(Observation::time).thenComparingInt(Observation::node);

    long time();

    int node();

    /** A typed event; the values follow the type's fields, and those left out are 0. Most have no text. */
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and compared by content.
    record Occurrence(long time, int node, EventType type, long[] values, String text) implements Observation {
        /** The type of the event whose text is a line that an app printed. */
        public static final String PRINT = "app.print";

        /** Likewise for a line of the kernel's log. */
        public static final String KERNEL_LOG = "kernel.log";

        public boolean is(String typeName) {
            return type.name().equals(typeName);
        }

        public long value(int field) {
            return field >= 0 && field < values.length ? values[field] : 0;
        }

        /** 0 if it has no such field, as in the record of an earlier model. */
        public long get(String field) {
            return value(type.indexOf(field));
        }

        /** Empty if it has no such field, and the number if the record gives that field no labels. */
        public String label(String field) {
            int index = type.indexOf(field);
            if (index < 0) {
                return "";
            }
            List<String> labels = type.fields().get(index).labels();
            return labels.isEmpty() ? Long.toString(value(index)) : labels.get((int) value(index));
        }

        /** Each field's label, node or number. A time is in nanoseconds, and its name says so. */
        public Map<String, Object> fields(IntFunction<String> nodeNames) {
            Map<String, Object> shown = new LinkedHashMap<>();
            for (EventType.Field field : type.fields()) {
                long value = value(shown.size());
                if (field.unit() == EventType.Unit.TIME) {
                    shown.put(field.name() + "_ns", value / Time.NANOSECOND);
                } else if (field.unit() == EventType.Unit.ADDRESS && Address.isNode(value)) {
                    shown.put(field.name(), nodeNames.apply(Address.node(value)));
                } else if (field.unit() == EventType.Unit.ADDRESS && Address.isUnowned(value)) {
                    shown.put(field.name(), Address.text(value));
                } else {
                    shown.put(
                            field.name(),
                            field.labels().isEmpty()
                                    ? (Object) value
                                    : field.labels().get((int) value));
                }
            }
            if (!text.isEmpty()) {
                shown.put("text", text);
            }
            return shown;
        }

        /** As the kernel prints a tracepoint or a line of its log, after its time. */
        public String traceLine(IntFunction<String> nodeNames) {
            if (is(KERNEL_LOG)) {
                return text;
            }
            StringJoiner line = new StringJoiner(" ").add(type.name() + ":");
            fields(nodeNames).forEach((name, value) -> line.add(name + "=" + value));
            return line.toString();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Occurrence event
                    && time == event.time
                    && node == event.node
                    && type.equals(event.type)
                    && text.equals(event.text)
                    && IntStream.range(0, type.fields().size()).allMatch(field -> value(field) == event.value(field));
        }

        @Override
        public int hashCode() {
            long folded = Digest.fold(Digest.fold(type.fingerprint(), time), node);
            for (int field = 0; field < type.fields().size(); field++) {
                folded = Digest.fold(folded, value(field));
            }
            return (int) folded;
        }
    }

    /** A frame leaving a host's port: from its LRH to its VCRC, or an Ethernet one without its FCS. */
    @SuppressWarnings("ArrayRecordComponent") // Written out once, never compared.
    record Capture(long time, int node, byte[] bytes) implements Observation {}
}
