package io.rdmasim.formats.binding;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/**
 * Fills the manual's tables from the scenario's records. A page marks a table's place with {@code <!-- keys: RECORD -->}
 * and {@code <!-- end -->}. The marks {@code apps} and {@code faults} stand for all the members of those families.
 */
final class KeyTables {
    private static final Pattern MARKED = Pattern.compile("(?s)(<!-- keys: ([\\w ]+) -->\n).*?(<!-- end -->)");

    /** Every record that a scenario can hold, by its simple name. */
    private final Map<String, Shape> shapes = new LinkedHashMap<>();

    /** The records that have a table of their own, whose keys other tables leave out. */
    private final Set<String> marked = new HashSet<>();

    private final Set<Property> shown = new HashSet<>();

    KeyTables(Class<?> root, String allPages) {
        collect(Shape.of(root));
        MARKED.matcher(allPages)
                .results()
                .forEach(mark -> marked.addAll(List.of(mark.group(2).split(" ", -1))));
    }

    /** False for the ends of a Java type's range, which stand for no limit. */
    static boolean isLimit(long bound) {
        return !Set.of(Long.MIN_VALUE, Long.MAX_VALUE, (long) Integer.MIN_VALUE, (long) Integer.MAX_VALUE)
                .contains(bound);
    }

    String fill(String page) {
        return MARKED.matcher(page)
                .replaceAll(mark ->
                        Matcher.quoteReplacement(mark.group(1) + "\n" + section(mark.group(2)) + "\n" + mark.group(3)));
    }

    /** The keys that no page filled so far describes. */
    List<String> missing() {
        return shapes.values().stream()
                .flatMap(shape -> shape.properties().stream()
                        .filter(key -> !shown.contains(key))
                        .map(key -> shape.type().getSimpleName() + "." + key.key()))
                .toList();
    }

    private String section(String mark) {
        return switch (mark) {
            case "apps" -> apps();
            case "faults" -> faults();
            default ->
                table(Stream.of(mark.split(" ", -1))
                        .flatMap(name -> ownKeys(requireNonNull(shapes.get(name), name), marked::contains).stream())
                        .toList());
        };
    }

    /** Keys that several apps share stand under the first of them. */
    private String apps() {
        Map<String, String> describedUnder = new HashMap<>();
        List<String> sections = new ArrayList<>();
        membersOf(AppSpec.class).forEach((name, member) -> {
            StringBuilder text =
                    new StringBuilder("**`" + name + "`** " + Shape.of(member).description());
            List<Property> own = ownKeys(Shape.of(member), group -> {
                String first = marked.contains(group) ? name : describedUnder.putIfAbsent(group, name);
                if (first != null && !marked.contains(group)) {
                    text.append(" It takes %s as `%s` does."
                            .formatted(
                                    list(
                                            ownKeys(shapes.get(group), marked::contains).stream()
                                                    .map(Property::key),
                                            " and "),
                                    first));
                }
                return first != null;
            });
            sections.add(wrap(text.toString()) + (own.isEmpty() ? "" : "\n" + table(own)));
        });
        return String.join("\n", sections);
    }

    private String faults() {
        StringBuilder text = new StringBuilder("| `do` | What it does | Its keys |\n|---|---|---|\n");
        Map<Property, List<String>> takenBy = new LinkedHashMap<>();
        membersOf(FaultSpec.class).forEach((name, member) -> {
            Shape shape = Shape.of(member);
            text.append(row(code(name), Shape.of(member).description(), list(shape.keys().stream(), ", ")));
            shape.properties().stream()
                    .filter(key -> !shown.contains(key))
                    .forEach(key -> takenBy.computeIfAbsent(key, unused -> new ArrayList<>())
                            .add(name));
        });
        text.append("\n| Key | Of | Value | Default | Meaning |\n|---|---|---|---|---|\n");
        takenBy.forEach((key, faults) -> text.append(
                row(code(key.key()), list(faults.stream(), ", "), value(key.type()), usual(key), key.doc())));
        shown.addAll(takenBy.keySet());
        return text.toString();
    }

    private String table(List<Property> keys) {
        shown.addAll(keys);
        return keys.stream()
                .map(key -> row(code(key.key()), value(key.type()), usual(key), key.doc()))
                .collect(Collectors.joining("", "| Key | Value | Default | Meaning |\n|---|---|---|---|\n", ""));
    }

    /** Without the keys of those inlined records that {@code elsewhere} takes, by their names. */
    private static List<Property> ownKeys(Shape shape, Predicate<String> elsewhere) {
        List<Property> keys = new ArrayList<>();
        for (Shape.Member member : shape.members()) {
            if (!(member instanceof Shape.Inlined inlined)) {
                keys.addAll(member.properties());
            } else if (!elsewhere.test(inlined.shape().type().getSimpleName())) {
                keys.addAll(ownKeys(inlined.shape(), elsewhere));
            }
        }
        return keys;
    }

    private void collect(Shape shape) {
        Shape namesake = shapes.put(shape.type().getSimpleName(), shape);
        assertThat(namesake)
                .as("marks and the schema need distinct simple names")
                .isIn(null, shape);
        for (Shape.Member member : shape.members()) {
            if (member instanceof Shape.Inlined inlined) {
                collect(inlined.shape());
            } else if (member instanceof Shape.Family family) {
                family.byName().values().forEach(kind -> collect(Shape.of(kind)));
            } else {
                member.properties().forEach(key -> collect(key.type()));
            }
        }
    }

    private void collect(ValueType type) {
        if (type instanceof ValueType.Mapping mapping) {
            collect(Shape.of(mapping.record()));
        } else if (type instanceof ValueType.ListOf list) {
            collect(list.item());
        } else if (type instanceof ValueType.MapOf map) {
            collect(map.entry());
        } else if (type instanceof ValueType.Maybe maybe) {
            collect(maybe.present());
        } else if (type instanceof ValueType.WordOrOther either) {
            collect(either.other());
        }
    }

    private static String usual(Property key) {
        if (!key.fallback().isEmpty()) {
            return code(key.fallback());
        }
        return key.isRequired() ? "required" : key.absent().isEmpty() ? "empty" : key.absent();
    }

    private static String value(ValueType type) {
        if (type instanceof ValueType.Whole whole) {
            return !whole.oneOf().isEmpty()
                    ? Spelling.alternatives(whole.oneOf())
                    : whole.bytes()
                            ? "size, " + range(whole.min(), whole.max(), KeyTables::bytes)
                            : range(whole.min(), whole.max(), number -> String.format(Locale.ROOT, "%,d", number));
        } else if (type instanceof ValueType.Decimal decimal) {
            return "number, " + range(decimal.min(), decimal.max(), Long::toString);
        } else if (type instanceof ValueType.Span span) {
            String time = span.positive() ? "time above 0" : "time";
            return switch (span.unit()) {
                case TIME_OR_OFF -> time + ", `off`, `none` or `-1`";
                case MICROSECONDS -> time + ", or a number of microseconds";
                default -> time;
            };
        } else if (type instanceof ValueType.Plain plain) {
            return switch (plain) {
                case FLAG -> "`true` or `false`";
                case TEXT, LABEL, VERBATIM -> "text";
                case WORDS -> "text or list";
                case RATE -> "rate";
            };
        } else if (type instanceof ValueType.Choice choice) {
            return list(choice.names().stream(), " or ");
        } else if (type instanceof ValueType.Choices choices) {
            return "`all`, a glob, or any of " + list(choices.choice().names().stream(), " and ");
        } else if (type instanceof ValueType.Selection selection) {
            return selection.of().name().toLowerCase(Locale.ROOT);
        } else if (type instanceof ValueType.ListOf list) {
            return list.item() instanceof ValueType.Mapping
                    ? (list.orSingle() ? "mapping or list" : "list")
                    : "list, each " + value(list.item());
        } else if (type instanceof ValueType.Maybe maybe) {
            return value(maybe.present());
        } else if (type instanceof ValueType.WordOrOther either) {
            return value(either.other()) + "; or " + value(either.word());
        }
        return "mapping";
    }

    private static String range(long min, long max, LongFunction<String> written) {
        if (isLimit(max)) {
            return (isLimit(min) ? written.apply(min) : "up") + " to " + written.apply(max);
        }
        return isLimit(min) ? written.apply(min) + " or more" : "whole number";
    }

    private static String bytes(long size) {
        int power = size == 0 ? 0 : Math.min(4, Long.numberOfTrailingZeros(size) / 10);
        return String.format(
                Locale.ROOT,
                "%,d %s",
                size >> (10 * power),
                List.of("B", "KiB", "MiB", "GiB", "TiB").get(power));
    }

    private static Map<String, Class<?>> membersOf(Class<?> holder) {
        return Shape.of(holder).family().orElseThrow().byName();
    }

    private static String list(Stream<String> names, String beforeLast) {
        return names.map(KeyTables::code).collect(Collectors.joining(", ")).replaceFirst(", (?=[^,]*$)", beforeLast);
    }

    private static String code(String text) {
        return "`" + text + "`";
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String wrap(String paragraph) {
        return WordUtils.wrap(paragraph, 120, "\n", false) + "\n";
    }
}
