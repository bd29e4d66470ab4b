package io.rdmasim.formats.yaml;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.Units;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A value of a YAML file that knows where it stands, so that whoever reads it can say what is wrong and where.
 *
 * @param place a file and line, or the option that set it
 * @param path dotted, as {@code --set} takes it
 */
public record Setting(String place, String path, Content content) {
    /** What a setting holds. */
    public sealed interface Content {}

    /** A scalar, as it was typed. Empty where YAML has null. */
    public record Text(String text) implements Content {}

    /** A sequence. */
    public record Items(List<Setting> items) implements Content {}

    /** A mapping, in the file's order. */
    public record Entries(Map<String, Setting> entries) implements Content {}

    public static Setting of(String place, String path, String text) {
        return new Setting(place, path, new Text(text));
    }

    public BadInputException error(String cause) {
        return error(cause, path, List.of());
    }

    BadSetting error(String cause, String about, List<String> knownKeys) {
        return new BadSetting(place, path.isEmpty() ? cause : path + ": " + cause, about, knownKeys);
    }

    public String warning(String cause) {
        return String.valueOf(error(cause).getMessage());
    }

    public boolean isText() {
        return content instanceof Text;
    }

    public String text() {
        if (!(content instanceof Text scalar)) {
            throw error("expected a single value, not a " + (content instanceof Items ? "list" : "mapping"));
        }
        if (scalar.text.isBlank()) {
            throw error("has no value");
        }
        return scalar.text.strip();
    }

    /** A single value counts as a list of one, and nothing as an empty list. */
    public List<Setting> items() {
        return content instanceof Items list ? list.items : isEmpty() ? List.of() : List.of(this);
    }

    /** For a list whose items are mappings, where a lone mapping is a forgotten dash. */
    public List<Setting> list() {
        if (!(content instanceof Items) && !isEmpty()) {
            throw error("expected a list, with a - before each item");
        }
        return items();
    }

    public Map<String, Setting> entries() {
        if (content instanceof Entries mapping) {
            return mapping.entries;
        }
        if (isEmpty()) {
            return new LinkedHashMap<>();
        }
        throw error("expected keys with values, as in {key: value}");
    }

    /** The mapping, which may hold only these keys. */
    public Section section(String... keys) {
        return new Section(this, List.of(keys));
    }

    /** Applies a parser that throws IllegalArgumentException. */
    public <T> T parse(Function<String, T> parser) {
        try {
            return parser.apply(text());
        } catch (IllegalArgumentException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    public long time() {
        return parse(Units::time);
    }

    public long positiveTime() {
        long time = time();
        if (time == 0) {
            throw error("must be above 0");
        }
        return time;
    }

    public long integer(long min, long max) {
        BigDecimal number = parse(Units::number);
        if (number.stripTrailingZeros().scale() > 0
                || number.compareTo(BigDecimal.valueOf(min)) < 0
                || number.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw error("'%s' is not a whole number from %s to %s".formatted(text(), min, max));
        }
        return number.longValue();
    }

    public double number(int min, int max) {
        double number = parse(Units::number).doubleValue();
        if (number < min || number > max) {
            throw error("'%s' is not a number from %s to %s".formatted(text(), min, max));
        }
        return number;
    }

    public boolean flag() {
        return List.of("true", "yes", "on").contains(choice(List.of("true", "false", "yes", "no", "on", "off")));
    }

    /** One of {@code choices} by its toString, in any letter case and with - or _. */
    public <T> T choice(List<T> choices) {
        String typed = text().replace('_', '-');
        return choices.stream()
                .filter(choice -> choice.toString().replace('_', '-').equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> error("unknown value '" + text() + "'"
                        + Spelling.hint(
                                text(), choices.stream().map(Object::toString).toList())));
    }

    /** A copy of this mapping in which a key has this text. */
    public Setting with(String key, String text) {
        return with(key, new Setting(place, pathTo(key), new Text(text)));
    }

    public Setting with(String key, List<Setting> items) {
        return with(key, new Setting(place, pathTo(key), new Items(items)));
    }

    public Setting with(String key, Setting value) {
        Map<String, Setting> changed = new LinkedHashMap<>(entries());
        changed.put(key, value);
        return new Setting(place, path, new Entries(changed));
    }

    public Setting without(String... keys) {
        Map<String, Setting> changed = new LinkedHashMap<>(entries());
        changed.keySet().removeAll(List.of(keys));
        return new Setting(place, path, new Entries(changed));
    }

    /** An absent key reads as an empty list or mapping. */
    public Setting get(String key) {
        return entries().getOrDefault(key, new Setting(place, pathTo(key), new Text("")));
    }

    public boolean has(String key) {
        return entries().containsKey(key);
    }

    /** From this setting down to the one at {@code wanted}, or as far towards it as there are any. */
    public List<Setting> chainTo(String wanted) {
        List<Setting> chain = new ArrayList<>(List.of(this));
        children().stream()
                .filter(child -> (wanted + ".").startsWith(child.path + "."))
                .max(Comparator.comparingInt(child -> child.path.length()))
                .ifPresent(child -> chain.addAll(child.chainTo(wanted)));
        return chain;
    }

    /** A copy in which one setting, at any depth, has given way to another. */
    public Setting replacing(Setting old, Setting other) {
        if (path.equals(old.path) && equals(old)) {
            return other;
        }
        if (content instanceof Items list) {
            return new Setting(
                    place,
                    path,
                    new Items(list.items.stream()
                            .map(item -> item.replacing(old, other))
                            .toList()));
        }
        if (content instanceof Entries mapping) {
            Map<String, Setting> changed = new LinkedHashMap<>(mapping.entries);
            changed.replaceAll((key, value) -> value.replacing(old, other));
            return new Setting(place, path, new Entries(changed));
        }
        return this;
    }

    /** The inverse of {@link #pathTo}. */
    public String keyOf(String childPath) {
        return path.isEmpty() ? childPath : childPath.substring(path.length() + 1);
    }

    public String pathTo(String step) {
        return path.isEmpty() ? step : path + "." + step;
    }

    private Collection<Setting> children() {
        return content instanceof Items list
                ? list.items
                : content instanceof Entries mapping ? mapping.entries.values() : List.of();
    }

    private boolean isEmpty() {
        return content instanceof Text scalar && scalar.text.isEmpty();
    }
}
