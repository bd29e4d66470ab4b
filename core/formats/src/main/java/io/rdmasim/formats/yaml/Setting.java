package io.rdmasim.formats.yaml;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.scenario.Units;
import java.math.BigDecimal;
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
        return errorAbout(path, cause);
    }

    /** Returns the error for a required key that this mapping lacks. */
    public BadInputException missing(String key) {
        return errorAbout(pathTo(key), "'" + key + "' is missing");
    }

    private BadSetting errorAbout(String about, String cause) {
        return new BadSetting(place, path.isEmpty() ? cause : path + ": " + cause, about);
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

    /** The text with its blanks, which may be empty. */
    public String verbatim() {
        return content instanceof Text scalar ? scalar.text : text();
    }

    /** Returns the items of a list. A single value counts as a list of one, and no value as an empty list. */
    public List<Setting> items() {
        return content instanceof Items list ? list.items : isEmpty() ? List.of() : List.of(this);
    }

    /**
     * Returns the items of a list of mappings. A single mapping is an error here, because it probably lacks its dash.
     */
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
            // If the value is too small and the maximum is only that of the Java type, the message leaves the maximum
            // out.
            boolean open = max >= Integer.MAX_VALUE
                    && min > Integer.MIN_VALUE
                    && number.compareTo(BigDecimal.valueOf(min)) < 0;
            throw error("'%s' is not a whole number %s"
                    .formatted(text(), open ? "of " + min + " or more" : "from " + min + " to " + max));
        }
        return number.longValue();
    }

    public double number(long min, long max) {
        double number = parse(Units::number).doubleValue();
        if (number < min || number > max) {
            throw error("'%s' is not a number from %s to %s".formatted(text(), min, max));
        }
        return number;
    }

    public boolean flag() {
        return List.of("true", "yes", "on").contains(choice(List.of("true", "false", "yes", "no", "on", "off")));
    }

    /** Returns the choice whose toString matches the text, ignoring letter case and treating - and _ alike. */
    public <T> T choice(List<T> choices) {
        String typed = text().replace('_', '-');
        return choices.stream()
                .filter(choice -> choice.toString().replace('_', '-').equalsIgnoreCase(typed))
                .findFirst()
                .orElseThrow(() -> error("unknown value '" + text() + "'"
                        + Spelling.hint(
                                text(), choices.stream().map(Object::toString).toList())));
    }

    /** Returns a copy of this mapping in which a key has this text. */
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

    /** Returns the value of a key. An absent key reads as an empty list or mapping. */
    public Setting get(String key) {
        return entries().getOrDefault(key, new Setting(place, pathTo(key), new Text("")));
    }

    public boolean has(String key) {
        return entries().containsKey(key);
    }

    /**
     * Returns this setting with {@code other} laid over it. Mappings are merged at every depth, and any other value is
     * replaced.
     */
    public Setting overlaidWith(Setting other) {
        if (!(content instanceof Entries) || !(other.content instanceof Entries || other.isEmpty())) {
            return other;
        }
        Map<String, Setting> merged = new LinkedHashMap<>(entries());
        other.entries().forEach((key, value) -> merged.merge(key, value, Setting::overlaidWith));
        return new Setting(other.place, other.path, new Entries(merged));
    }

    public String pathTo(String step) {
        return path.isEmpty() ? step : path + "." + step;
    }

    private boolean isEmpty() {
        return content instanceof Text scalar && scalar.text.isEmpty();
    }
}
