package io.rdmasim.formats.binding;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.keys.Values;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds one mapping to a record, and to the records that are inlined in it. */
final class MappingBinder {
    private final Binder binder;
    private final Problems problems;
    private final Shape shape;

    /** The member of the record's family that the mapping chooses; null if the record has no family. */
    private final @Nullable Class<?> chosen;

    /** The mapping, with its misspelt keys corrected. */
    private final Setting mapping;

    /** Throws if the setting is no mapping, or does not say which member of a family it is. */
    MappingBinder(Binder binder, Shape shape, Setting written, List<String> otherKeys) {
        this.binder = binder;
        this.shape = shape;
        problems = binder.problems();
        chosen = shape.family().map(family -> choose(family, written)).orElse(null);
        List<String> ofMember = chosen == null
                ? List.of()
                : FamilyMember.OfClass.class.isAssignableFrom(chosen)
                        ? keysOfClass(shape, written)
                        : Shape.of(chosen).keys();
        mapping = withKeysCorrected(
                written,
                Stream.of(otherKeys, shape.keys(), ofMember)
                        .flatMap(List::stream)
                        .distinct()
                        .toList(),
                problems);
    }

    /** Returns the record, or null if a required value is missing or wrong. */
    @Nullable
    Object bind() {
        return record(shape);
    }

    private static Class<?> choose(Shape.Family family, Setting mapping) {
        String key = family.tag().key();
        List<String> names = List.copyOf(family.byName().keySet());
        if (!mapping.has(key)) {
            throw mapping.error("'" + key + "' is missing: " + String.join(", ", names)
                    + (family.ofClass().isPresent() ? ", or the full name of a class" : ""));
        }
        Setting tag = mapping.get(key);
        return family.ofClass()
                .filter(unused -> tag.text().contains("."))
                .orElseGet(() -> requireNonNull(family.byName().get(tag.choice(names))));
    }

    /**
     * Returns the written keys that may belong to a user's class. Its keys are not known until it is loaded, so every
     * key counts, except one that looks like a misspelling of a missing required key.
     */
    private static List<String> keysOfClass(Shape shape, Setting written) {
        List<String> missing = shape.properties().stream()
                .filter(Property::isRequired)
                .map(Property::key)
                .filter(key -> !written.has(key))
                .toList();
        return written.entries().keySet().stream()
                .filter(key -> Spelling.nearest(key, missing).isEmpty())
                .toList();
    }

    /** Reports each unknown key, and returns the mapping with the key corrected or removed. */
    private static Setting withKeysCorrected(Setting written, List<String> known, Problems problems) {
        Setting corrected = written;
        for (Map.Entry<String, Setting> entry : written.entries().entrySet()) {
            String key = entry.getKey();
            if (known.contains(key)) {
                continue;
            }
            problems.add(entry.getValue().error("unknown key" + Spelling.hint(key, known)));
            Optional<String> meant = Spelling.nearest(key, known).filter(nearest -> !written.has(nearest));
            corrected = corrected.without(key);
            if (meant.isPresent()) {
                corrected = corrected.with(meant.get(), entry.getValue());
                problems.suppress(written.pathTo(meant.get()));
            } else {
                // The key may have been meant as any that is now missing.
                known.stream()
                        .filter(other -> !written.has(other))
                        .forEach(other -> problems.suppress(written.pathTo(other)));
            }
        }
        return corrected;
    }

    private @Nullable Object record(Shape record) {
        @Nullable Object[] values = new Object[record.members().size()];
        boolean usable = true;
        for (int i = 0; i < values.length; i++) {
            Shape.Member member = record.members().get(i);
            values[i] = component(member);
            usable &= values[i] != null
                    || (member instanceof Property property
                            && !property.absent().isEmpty());
        }
        return usable ? create(record, values) : null;
    }

    private @Nullable Object component(Shape.Member member) {
        if (member instanceof Property property) {
            return value(property);
        }
        if (member instanceof Shape.Inlined inlined) {
            return record(inlined.shape());
        }
        if (member instanceof Shape.KeysOfEnum keys) {
            NavigableMap<Object, Object> values = new TreeMap<>();
            for (int i = 0; i < keys.constants().size(); i++) {
                Object value = value(keys.properties().get(i));
                if (value != null) {
                    values.put(keys.constants().get(i), value);
                }
            }
            return values;
        }
        Class<?> kind = requireNonNull(chosen);
        if (!FamilyMember.OfClass.class.isAssignableFrom(kind)) {
            return record(Shape.of(kind));
        }
        String className = mapping.get(((Shape.Family) member).tag().key()).text();
        Values rest = binder.values(mapping.without(shape.keys().toArray(String[]::new)));
        return create(new Shape(kind, List.of()), new Object[] {className, rest});
    }

    private @Nullable Object value(Property property) {
        String key = property.key();
        if (mapping.has(key)) {
            Optional<Object> given = read(property, mapping.get(key));
            if (given.isPresent()) {
                return given.get();
            }
        } else if (property.isRequired()) {
            problems.add(mapping.missing(key));
        }
        if (!property.absent().isEmpty()) {
            return property.type() instanceof ValueType.Maybe maybe ? maybe.empty() : null;
        }
        String standIn = property.isRequired() ? property.assumed() : property.fallback();
        if (standIn.isEmpty()) {
            return property.isRequired()
                    ? null
                    : read(property, Setting.of(mapping.place(), mapping.pathTo(key), ""))
                            .orElse(null);
        }
        return read(property, Setting.of(mapping.place(), "the fallback of " + key, standIn))
                .orElse(null);
    }

    private Optional<Object> read(Property property, Setting value) {
        return problems.attempt(() -> property.type().read(value, binder));
    }

    /** Creates the record. If its constructor refuses the values, that is reported as an error in the scenario. */
    private @Nullable Object create(Shape record, @Nullable Object[] values) {
        try {
            return binder.from(mapping, record.create(values));
        } catch (ReflectiveOperationException | LinkageError e) {
            Throwable cause = e instanceof InvocationTargetException thrown ? thrown.getTargetException() : e;
            if (cause instanceof Error error && !(error instanceof LinkageError)) {
                throw error;
            }
            problems.add(mapping.error(
                    cause instanceof IllegalArgumentException ? String.valueOf(cause.getMessage()) : cause.toString()));
            return null;
        }
    }
}
