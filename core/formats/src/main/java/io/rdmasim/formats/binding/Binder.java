package io.rdmasim.formats.binding;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.Values;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fills records from settings, and remembers where each record was written. It goes on after an error: a key that is
 * wrong takes its default, and a misspelt key is read as the one that was meant. Only a record that lacks a required
 * value is left out.
 */
public final class Binder {
    /** A selector that has been read, and what it should select. */
    public record WrittenSelector(Setting setting, Unit of) {}

    private final Problems problems;
    private final IdentityHashMap<Object, Setting> origins = new IdentityHashMap<>();
    private final List<WrittenSelector> selectors = new ArrayList<>();

    public Binder(Problems problems) {
        this.problems = problems;
    }

    public Problems problems() {
        return problems;
    }

    /**
     * Binds a mapping to a record. The result is empty if a required value is missing or wrong. All errors go to
     * {@link #problems}.
     */
    public <T> Optional<T> bind(Class<T> record, Setting mapping) {
        return bind(Shape.of(record), mapping, List.of()).map(record::cast);
    }

    /** Binds a mapping that may also hold {@code otherKeys}, which belong to another record. */
    public Optional<Object> bind(Shape shape, Setting mapping, List<String> otherKeys) {
        return problems.attempt(() -> {
            int before = problems.failures();
            Object record = new MappingBinder(this, shape, mapping, otherKeys).bind();
            if (problems.failures() > before) {
                // Later errors about the whole record are suppressed, since they could come from the defaults that
                // replaced the wrong values.
                problems.suppress(mapping.path());
            }
            return record;
        });
    }

    /** Returns the setting from which this binder made a record, a selector or {@link Values}. */
    public Setting origin(Object bound) {
        return requireNonNull(origins.get(bound));
    }

    /** Returns every selector that has been read, even in a record that was left out. */
    public List<WrittenSelector> selectors() {
        return List.copyOf(selectors);
    }

    /** Forgets the errors and the selectors in a setting that turns out to have no effect. */
    public void ignore(Setting unused) {
        problems.forget(unused);
        selectors.removeIf(selector -> Problems.isWithin(selector.setting.path(), unused.path()));
    }

    Selector selector(Setting value, Unit of) {
        Selector selector =
                new Selector(value.items().stream().map(Setting::text).toList());
        selectors.add(new WrittenSelector(value, of));
        return from(value, selector);
    }

    Values values(Setting mapping) {
        Map<String, String> byKey = new LinkedHashMap<>();
        mapping.entries().forEach((key, value) -> byKey.put(key, Yaml.write(value)));
        return from(mapping, new Values(byKey));
    }

    <T> T from(Setting origin, T bound) {
        origins.put(bound, origin);
        return bound;
    }
}
