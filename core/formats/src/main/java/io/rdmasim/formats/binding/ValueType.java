package io.rdmasim.formats.binding;

import io.rdmasim.api.Time;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.yaml.BadSetting;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.ShellWords;
import io.rdmasim.sim.keys.WordOr;
import io.rdmasim.sim.scenario.Units;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How the value of a key is written and checked. */
public sealed interface ValueType {
    /**
     * Reads a value. It throws if the value is wrong, and returns null if an error inside it has already been reported
     * to the binder.
     */
    @Nullable
    Object read(Setting value, Binder binder);

    /** Whether leaving the key out is the same as giving it nothing. */
    default boolean mayBeEmpty() {
        return false;
    }

    /** A whole number, or with {@code bytes} a size. It is read as an {@code int} unless {@code wide}. */
    record Whole(long min, long max, List<Integer> oneOf, boolean bytes, boolean wide) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            long number = bytes ? value.parse(Units::bytes) : value.integer(min, max);
            if (!oneOf.isEmpty() && oneOf.stream().noneMatch(allowed -> allowed == number)) {
                throw value.error("must be " + Spelling.alternatives(oneOf));
            }
            if (number < min || number > max) {
                throw value.error(
                        number < 1
                                ? "must be above 0"
                                : "must be " + (number < min ? "at least " + min : "at most " + max) + " bytes");
            }
            return wide ? (Object) number : (Object) (int) number;
        }
    }

    /** A number that may have a fraction. */
    record Decimal(long min, long max) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            return min == Long.MIN_VALUE && max == Long.MAX_VALUE
                    ? value.parse(Units::number).doubleValue()
                    : value.number(min, max);
        }
    }

    /** A time. {@code -1} is nvme-cli's way to write {@code off}. */
    record Span(boolean positive, Unit unit) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            if (unit == Unit.MICROSECONDS && value.text().matches("\\d+")) {
                return value.integer(positive ? 1 : 0, Integer.MAX_VALUE) * Time.MICROSECOND;
            }
            return unit == Unit.TIME_OR_OFF && value.text().matches("(?i)off|none|-1")
                    ? Time.NEVER
                    : positive ? value.positiveTime() : value.time();
        }
    }

    /** The types that have no parameters. */
    enum Plain implements ValueType {
        FLAG,
        TEXT,
        LABEL,
        VERBATIM,
        WORDS,
        RATE;

        @Override
        public Object read(Setting value, Binder binder) {
            return switch (this) {
                case FLAG -> value.flag();
                case TEXT -> value.text();
                case LABEL -> value.content() instanceof Setting.Text scalar ? scalar.text() : "";
                case VERBATIM -> value.verbatim();
                case WORDS ->
                    value.isText()
                            ? value.parse(ShellWords::split)
                            : new ShellWords(value.items().stream()
                                    .map(Setting::verbatim)
                                    .toList());
                case RATE -> value.parse(Units::rate);
            };
        }
    }

    /** A constant of an enum. */
    record Choice(List<?> constants) implements ValueType {
        List<String> names() {
            return constants.stream()
                    .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
                    .toList();
        }

        @Override
        public Object read(Setting value, Binder binder) {
            List<String> names = names();
            return constants.get(names.indexOf(value.choice(names)));
        }
    }

    /** Constants of an enum, given by names, globs or {@code all}. */
    record Choices(Choice choice) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            Set<Object> chosen = new TreeSet<>(Comparator.comparingInt(choice.constants::indexOf));
            for (Setting item : value.items()) {
                Predicate<String> glob = Glob.matcher(item.text().equalsIgnoreCase("all") ? "*" : item.text());
                List<?> matching = choice.constants.stream()
                        .filter(constant -> glob.test(constant.toString()))
                        .toList();
                chosen.addAll(matching.isEmpty() ? List.of(choice.read(item, binder)) : matching);
            }
            if (chosen.isEmpty()) {
                throw value.error("has no value");
            }
            return new LinkedHashSet<>(chosen);
        }
    }

    /** A {@link Selector}. {@code of} says what it selects. */
    record Selection(Unit of) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            return binder.selector(value, of);
        }
    }

    /** A selector that is resolved at once, to names, for a record that is bound when the topology is known. */
    record HostNames(Function<Setting, List<String>> select) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            binder.selector(value, Unit.HOSTS);
            return select.apply(value);
        }
    }

    /** A mapping that is kept as {@link Values}, to be bound later. */
    record Deferred() implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            return binder.values(value);
        }
    }

    /** A record. */
    record Mapping(Class<?> record) implements ValueType {
        @Override
        public @Nullable Object read(Setting value, Binder binder) {
            return binder.bind(record, value).orElse(null);
        }

        @Override
        public boolean mayBeEmpty() {
            return Shape.of(record).properties().stream().noneMatch(Property::isRequired);
        }
    }

    /** A list. An item that cannot be read is left out. With {@code orSingle}, one item may stand for a list of one. */
    record ListOf(ValueType item, boolean orSingle) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            return (orSingle ? value.items() : value.list())
                    .stream()
                            .flatMap(each -> binder.problems().attempt(() -> item.read(each, binder)).stream())
                            .toList();
        }

        @Override
        public boolean mayBeEmpty() {
            return true;
        }
    }

    /** A mapping whose keys the user chooses. */
    record MapOf(ValueType entry) implements ValueType {
        @Override
        public Object read(Setting value, Binder binder) {
            Map<String, Object> entries = new LinkedHashMap<>();
            value.entries()
                    .forEach((key, each) -> binder.problems()
                            .attempt(() -> entry.read(each, binder))
                            .ifPresent(read -> entries.put(key, read)));
            return entries;
        }

        @Override
        public boolean mayBeEmpty() {
            return true;
        }
    }

    /** One of Java's optionals. {@code empty} is the value of a key that is left out. */
    record Maybe(ValueType present, Object empty) implements ValueType {
        @Override
        public @Nullable Object read(Setting value, Binder binder) {
            Object read = present.read(value, binder);
            if (read == null) {
                return null;
            }
            return empty instanceof OptionalInt
                    ? OptionalInt.of((Integer) read)
                    : empty instanceof OptionalLong ? OptionalLong.of((Long) read) : Optional.of(read);
        }
    }

    /** A {@link WordOr}. */
    record WordOrOther(Choice word, ValueType other) implements ValueType {
        @Override
        public @Nullable Object read(Setting value, Binder binder) {
            boolean structured =
                    other instanceof Mapping || (other instanceof ListOf list && !(list.item instanceof Whole));
            if (value.isText()
                    && !value.items().isEmpty()
                    && (structured
                            || Spelling.nearest(value.text(), word.names()).isPresent())) {
                return of((Enum<?>) word.read(value, binder));
            }
            try {
                Object read = other.read(value, binder);
                return read == null ? null : ofOther(read);
            } catch (BadSetting e) {
                throw structured
                        ? e
                        : e.adding("; it may also be "
                                + Spelling.alternatives(word.names().stream()
                                        .map(name -> "'" + name + "'")
                                        .toList()));
            }
        }

        @Override
        public boolean mayBeEmpty() {
            return other.mayBeEmpty();
        }

        private static <W extends Enum<W>> WordOr<W, Object> ofOther(Object value) {
            return new WordOr<W, Object>(Optional.empty(), Optional.of(value));
        }

        private static <W extends Enum<W>> WordOr<W, Object> of(Enum<W> word) {
            return new WordOr<>(Optional.of(word.getDeclaringClass().cast(word)), Optional.empty());
        }
    }
}
