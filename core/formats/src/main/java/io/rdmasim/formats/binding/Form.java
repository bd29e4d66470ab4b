package io.rdmasim.formats.binding;

import java.util.List;
import java.util.stream.Stream;

/**
 * The keys of one member of a sealed family, as a form asks for them.
 *
 * @param record the member's record
 * @param fields its keys that hold one value. Those of a nested record are named {@code OUTER.INNER}.
 */
public record Form(String name, Class<?> record, List<Field> fields) {
    /**
     * One key.
     *
     * @param usual the default, or what it means to leave the key out; empty if the key is required
     * @param example a value of the key's type, or empty
     * @param choices the only values that are allowed, or none
     */
    public record Field(String key, String doc, boolean required, String usual, String example, List<String> choices) {}

    /** Returns a form for each member of the family from which {@code record} chooses. */
    public static List<Form> ofFamily(Class<?> record) {
        return Shape.of(record).family().orElseThrow().byName().entrySet().stream()
                .map(member -> new Form(member.getKey(), member.getValue(), fieldsOf(member.getValue())))
                .toList();
    }

    /** Returns a record's own fields. */
    public static List<Field> fieldsOf(Class<?> record) {
        return Shape.of(record).properties().stream()
                .flatMap(property -> fields(property, "", true))
                .toList();
    }

    public String description() {
        return plain(Shape.of(record).description());
    }

    /** Tells whether the member's keys include those of this record. */
    public boolean inlines(Class<?> part) {
        return inlines(Shape.of(record), part);
    }

    /** Returns Markdown without its links and backticks. */
    static String plain(String markdown) {
        return markdown.replaceAll("\\[([^]]*)]\\([^)]*\\)", "$1").replace("`", "");
    }

    private static boolean inlines(Shape shape, Class<?> part) {
        return shape.type() == part
                || shape.members().stream()
                        .anyMatch(member -> member instanceof Shape.Inlined inlined && inlines(inlined.shape(), part));
    }

    private static Stream<Field> fields(Property property, String prefix, boolean parentRequired) {
        ValueType type = property.type() instanceof ValueType.Maybe maybe ? maybe.present() : property.type();
        boolean required = parentRequired && property.isRequired();
        if (type instanceof ValueType.Mapping nested) {
            return Shape.of(nested.record()).properties().stream()
                    .flatMap(inner -> fields(inner, prefix + property.key() + ".", required));
        }
        if (type instanceof ValueType.Deferred || type instanceof ValueType.MapOf) {
            return Stream.empty();
        }
        String usual = property.fallback().isEmpty() ? property.absent() : property.fallback();
        return Stream.of(new Field(
                prefix + property.key(), plain(property.doc()), required, usual, example(type), choices(type)));
    }

    private static String example(ValueType type) {
        if (type instanceof ValueType.Span) {
            return "10ms";
        } else if (type instanceof ValueType.Decimal decimal && decimal.max() == 1) {
            return "0.1";
        } else if (type instanceof ValueType.Whole whole && whole.bytes()) {
            return "1KiB";
        }
        return type == ValueType.Plain.RATE ? "100Gbps" : "";
    }

    private static List<String> choices(ValueType type) {
        if (type instanceof ValueType.Choice choice) {
            return choice.names();
        } else if (type instanceof ValueType.Choices several) {
            return Stream.concat(Stream.of("all"), several.choice().names().stream())
                    .toList();
        } else if (type instanceof ValueType.Whole whole) {
            return whole.oneOf().stream().map(String::valueOf).toList();
        }
        return type == ValueType.Plain.FLAG ? List.of("true", "false") : List.of();
    }
}
