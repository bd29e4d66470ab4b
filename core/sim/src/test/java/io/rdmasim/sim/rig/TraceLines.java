package io.rdmasim.sim.rig;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Field;
import io.rdmasim.sim.event.Unit;
import java.util.stream.Collectors;

/** Prints a tracepoint of the connection managers as the kernel does, so that it can be compared with a recording. */
public final class TraceLines {
    private TraceLines() {}

    public static String of(Event event) {
        return event.type().fields().stream()
                .filter(Field::isListed)
                .map(field -> " " + field.printedName() + "="
                        + (field.isString() || field.unit() == Unit.LABEL ? field.text(event) : field.number(event)))
                .collect(Collectors.joining("", event.type().name() + ":", ""));
    }
}
