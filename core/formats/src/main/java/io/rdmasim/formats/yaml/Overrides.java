package io.rdmasim.formats.yaml;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.scenario.app.UserAppSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Applies {@code --set PATH=VALUE}. A list's item is named by its {@code name}, by its {@code app}, or by its position from 0. */
public final class Overrides {
    private static final String OPTION = "--set ";

    private final String place;

    /** Makes the new setting for a path. */
    private final Function<String, Setting> value;

    private Overrides(String place, Function<String, Setting> value) {
        this.place = place;
        this.value = value;
    }

    /** Tells whether the setting comes from the command line and not from the file. */
    public static boolean isOverride(Setting setting) {
        return setting.place().startsWith(OPTION);
    }

    public static Setting apply(Setting root, String assignment) {
        String place = OPTION + assignment;
        int equals = assignment.indexOf('=');
        if (equals < 1) {
            throw new BadInputException(place, "expected PATH=VALUE, as in apps.client.reconnect.delay=2s");
        }
        String value = assignment.substring(equals + 1).strip();
        return new Overrides(place, path -> parse(value, place, path))
                .replace(root, assignment.substring(0, equals).strip());
    }

    /** Puts a value at a path. The value keeps its own place, so an error in it points there. */
    public static Setting put(Setting root, String path, Setting value) {
        return new Overrides(value.place(), unused -> value).replace(root, path);
    }

    private Setting replace(Setting parent, String path) {
        // Metric names have dots of their own.
        int dot = parent.path().equals("expect") ? -1 : path.indexOf('.');
        String step = dot < 0 ? path : path.substring(0, dot);
        UnaryOperator<Setting> change =
                old -> dot < 0 ? value.apply(old.path()) : replace(old, path.substring(dot + 1));
        if (parent.content() instanceof Setting.Items list) {
            List<Setting> items = new ArrayList<>(list.items());
            int index = indexOf(parent, step);
            items.set(index, change.apply(items.get(index)));
            return new Setting(parent.place(), parent.path(), new Setting.Items(items));
        }
        if (parent.content() instanceof Setting.Text scalar && !scalar.text().isEmpty()) {
            throw new BadInputException(
                    place, parent.path() + " is '" + scalar.text() + "' and has no keys; set it as a whole");
        }
        Map<String, Setting> entries = new LinkedHashMap<>(parent.entries());
        entries.put(step, change.apply(entries.getOrDefault(step, Setting.of(place, parent.pathTo(step), ""))));
        return new Setting(parent.place(), parent.path(), new Setting.Entries(entries));
    }

    /**
     * Parses a value. Only a list, a mapping or a quoted text is read as YAML, so that a shell user need not quote
     * twice.
     */
    private static Setting parse(String value, String place, String path) {
        boolean structured = !value.isEmpty() && "[{\"'".indexOf(value.charAt(0)) >= 0;
        return structured ? Yaml.parseValue(value, place, path) : Setting.of(place, path, value);
    }

    private int indexOf(Setting list, String step) {
        List<String> names = list.items().stream().map(Overrides::nameOf).toList();
        if (!step.isEmpty() && names.contains(step)) {
            return names.indexOf(step);
        }
        if (step.matches("\\d{1,9}") && Integer.parseInt(step) < names.size()) {
            return Integer.parseInt(step);
        }
        throw new BadInputException(
                place,
                "%s has no item '%s' among its %s, which count from 0%s"
                        .formatted(
                                list.path(),
                                step,
                                names.size(),
                                Spelling.hint(
                                        step,
                                        names.stream()
                                                .filter(name -> !name.isEmpty())
                                                .toList())));
    }

    private static String nameOf(Setting item) {
        Setting name = item.content() instanceof Setting.Entries mapping
                ? mapping.entries().getOrDefault("name", mapping.entries().get("app"))
                : null;
        return name == null ? "" : UserAppSpec.shortName(name.text());
    }
}
