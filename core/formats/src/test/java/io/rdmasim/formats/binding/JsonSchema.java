package io.rdmasim.formats.binding;

import io.rdmasim.sim.keys.Key.Unit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes the editors' JSON Schema from the scenario's records. */
final class JsonSchema {
    private static final String NUMBER = "^[0-9_.]+([eE][-+]?\\d+)? *";

    private final Map<String, Object> definitions = new LinkedHashMap<>();

    private JsonSchema() {
        definitions.put(
                "time",
                object(
                        "type",
                        List.of("string", "integer"),
                        "pattern",
                        NUMBER + "(ps|ns|us|\u00b5s|ms|s|sec|m|min|h|d)$|^0$",
                        "minimum",
                        0,
                        "maximum",
                        0,
                        "examples",
                        List.of("1s", "500ms", "100us")));
        definitions.put(
                "size",
                object(
                        "type",
                        List.of("string", "integer"),
                        "pattern",
                        NUMBER + "([kKMGT]i?)?B?$",
                        "examples",
                        List.of("64KiB", "2MB")));
        definitions.put("whole", object("type", List.of("integer", "string"), "pattern", "^0[xX][0-9a-fA-F]+$"));
        definitions.put(
                "selector",
                object(
                        "type",
                        List.of("string", "integer", "array"),
                        "examples",
                        List.of("all", "h[1-8]", "index:0-7", "under:leaf0", "master-sm")));
    }

    static Map<String, Object> of(Class<?> root) {
        JsonSchema schema = new JsonSchema();
        Map<String, Object> whole = object(
                "$schema",
                "https://json-schema.org/draft/2020-12/schema",
                "title",
                "rdmasim scenario",
                "description",
                "For editors. 'rdmasim validate' checks more, and takes more spellings.");
        whole.putAll(schema.record(Shape.of(root)));
        whole.put("$defs", schema.definitions);
        return whole;
    }

    private Map<String, Object> record(Shape shape) {
        Map<String, Object> schema = mapping(shape.properties());
        shape.family()
                .ifPresentOrElse(
                        family -> addMembers(schema, shape, family), () -> schema.put("additionalProperties", false));
        return schema;
    }

    private void addMembers(Map<String, Object> schema, Shape shape, Shape.Family family) {
        String tag = family.tag().key();
        List<Object> names =
                new ArrayList<>(List.of(object("enum", family.byName().keySet())));
        family.ofClass().ifPresent(unused -> names.add(object("type", "string", "pattern", "\\.")));
        List<Object> rules = new ArrayList<>(List.of(object("properties", object(tag, object("anyOf", names)))));
        family.byName().forEach((name, member) -> {
            Map<String, Object> own = mapping(Shape.of(member).properties(), shape.keys());
            own.put("additionalProperties", false);
            rules.add(object(
                    "if",
                    object("required", List.of(tag), "properties", object(tag, object("const", name))),
                    "then",
                    own));
        });
        schema.put("allOf", rules);
    }

    private Map<String, Object> mapping(List<Property> own) {
        return mapping(own, List.of());
    }

    private Map<String, Object> mapping(List<Property> own, List<String> describedElsewhere) {
        Map<String, Object> properties = new LinkedHashMap<>();
        describedElsewhere.forEach(key -> properties.put(key, true));
        own.forEach(property -> properties.putIfAbsent(property.key(), property(property)));
        Map<String, Object> schema = object("type", "object", "properties", properties);
        List<String> required =
                own.stream().filter(Property::isRequired).map(Property::key).toList();
        if (!required.isEmpty()) {
            schema.put("required", required);
        }
        return schema;
    }

    private Map<String, Object> property(Property property) {
        Map<String, Object> schema = type(property.type());
        String usual = property.fallback().isEmpty() ? property.absent() : property.fallback();
        String markdown = property.doc() + (usual.isEmpty() ? "" : " Default: " + usual + ".");
        schema.put("description", Form.plain(markdown));
        return schema;
    }

    private Map<String, Object> type(ValueType type) {
        if (type instanceof ValueType.Whole whole) {
            return whole.bytes()
                    ? reference("size")
                    : !whole.oneOf().isEmpty()
                            ? object("enum", whole.oneOf())
                            : ranged(reference("whole"), whole.min(), whole.max());
        } else if (type instanceof ValueType.Decimal decimal) {
            return ranged(object("type", List.of("number", "string"), "pattern", "%$"), decimal.min(), decimal.max());
        } else if (type instanceof ValueType.Span span) {
            return switch (span.unit()) {
                case TIME_OR_OFF -> anyOf(reference("time"), object("enum", List.of("off", "none", -1)));
                case MICROSECONDS -> anyOf(reference("time"), object("type", "integer", "minimum", 0));
                default -> reference("time");
            };
        } else if (type instanceof ValueType.Plain plain) {
            return switch (plain) {
                case FLAG -> object("type", "boolean");
                case TEXT, LABEL -> object("type", List.of("string", "number"));
                case VERBATIM -> object("type", List.of("string", "number", "boolean"));
                case WORDS -> object("type", List.of("string", "array", "boolean"));
                case RATE -> object("type", "string", "examples", List.of("100Gbps", "4xHDR"));
            };
        } else if (type instanceof ValueType.Choice choice) {
            return object(
                    "enum",
                    choice.names().stream()
                            .map(name -> name.matches("true|false") ? Boolean.valueOf(name) : name)
                            .toList());
        } else if (type instanceof ValueType.Choices choices) {
            return object(
                    "type",
                    List.of("string", "array"),
                    "examples",
                    choices.choice().names());
        } else if (type instanceof ValueType.Selection selection) {
            return selection.of() == Unit.LINKS
                    ? object("type", List.of("string", "array"), "examples", List.of("leaf3:7"))
                    : reference("selector");
        } else if (type instanceof ValueType.Deferred) {
            return object("type", "object");
        }
        return composite(type);
    }

    private Map<String, Object> composite(ValueType type) {
        if (type instanceof ValueType.Mapping mapping) {
            String name = mapping.record().getSimpleName();
            definitions.put(name, record(Shape.of(mapping.record())));
            return reference(name);
        } else if (type instanceof ValueType.ListOf list) {
            Map<String, Object> array = object("type", "array", "items", type(list.item()));
            return list.orSingle() ? anyOf(type(list.item()), array) : array;
        } else if (type instanceof ValueType.MapOf map) {
            return object("type", "object", "additionalProperties", type(map.entry()));
        } else if (type instanceof ValueType.WordOrOther either) {
            return anyOf(type(either.word()), type(either.other()));
        }
        return type(((ValueType.Maybe) type).present());
    }

    private static Map<String, Object> ranged(Map<String, Object> schema, long min, long max) {
        if (KeyTables.isLimit(min)) {
            schema.put("minimum", min);
        }
        if (KeyTables.isLimit(max)) {
            schema.put("maximum", max);
        }
        return schema;
    }

    private static Map<String, Object> reference(String definition) {
        return object("$ref", "#/$defs/" + definition);
    }

    private static Map<String, Object> anyOf(Object one, Object other) {
        return object("anyOf", List.of(one, other));
    }

    /** Keeps the order of its keys, so that the file is the same each time. */
    private static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return object;
    }
}
