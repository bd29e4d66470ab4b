package io.rdmasim.formats.binding;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a record, as its annotations declare them.
 *
 * @param members one for each component, in order
 */
public record Shape(Class<?> type, List<Member> members) {
    static final Pattern WORD_BREAK = Pattern.compile("(?<=[a-z\\d])(?=[A-Z])");

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> record) {
            return new Shape(
                    record,
                    Arrays.stream(record.getRecordComponents())
                            .map(Shape::member)
                            .toList());
        }
    };

    /** What one component contributes to the record's mapping. */
    public sealed interface Member permits Property, Inlined, KeysOfEnum, Family {
        List<Property> properties();
    }

    /** A record whose keys stand in the same mapping. */
    record Inlined(Shape shape) implements Member {
        @Override
        public List<Property> properties() {
            return shape.properties();
        }
    }

    /** A map with one key for each constant of an enum. */
    record KeysOfEnum(List<?> constants, List<Property> properties) implements Member {}

    /**
     * A key that chooses a member of a sealed family, whose keys then stand in the same mapping.
     *
     * @param ofClass the member that a name with a dot chooses, if there is one
     */
    record Family(Property tag, Map<String, Class<?>> byName, Optional<Class<?>> ofClass) implements Member {
        @Override
        public List<Property> properties() {
            return List.of(tag);
        }
    }

    public static Shape of(Class<?> record) {
        return SHAPES.get(record);
    }

    /** Returns the record's keys, without those that depend on which member of a family is chosen. */
    List<Property> properties() {
        return members.stream().flatMap(member -> member.properties().stream()).toList();
    }

    public List<String> keys() {
        return properties().stream().map(Property::key).toList();
    }

    Optional<Family> family() {
        return members.stream()
                .filter(Family.class::isInstance)
                .map(Family.class::cast)
                .findFirst();
    }

    /** Describes a member of a family. That does not depend on the keys' values, so zeros and nulls will do. */
    String description() {
        Object[] zeros = Arrays.stream(type.getRecordComponents())
                .map(component -> Array.get(Array.newInstance(component.getType(), 1), 0))
                .toArray();
        try {
            return ((FamilyMember) create(zeros)).description();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }

    /** Calls the canonical constructor. An exception from the constructor is wrapped in the reflective one. */
    Object create(@Nullable Object[] values) throws ReflectiveOperationException {
        Class<?>[] types = Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        return type.getConstructor(types).newInstance(values);
    }

    private static Member member(RecordComponent component) {
        Class<?> type = component.getType();
        if (component.isAnnotationPresent(Inline.class)) {
            return type.isRecord() ? new Inlined(of(type)) : keysOfEnum((ParameterizedType) component.getGenericType());
        }
        Key key = component.isAnnotationPresent(Key.class)
                ? component.getAnnotation(Key.class)
                : type.getAnnotation(Key.class);
        requireNonNull(
                key, () -> component.getDeclaringRecord() + ": " + component.getName() + " needs @Key or @Inline");
        return FamilyMember.class.isAssignableFrom(type)
                ? familyOf(Property.of(component.getName(), String.class, key), type)
                : Property.of(component.getName(), component.getGenericType(), key);
    }

    private static Family familyOf(Property tag, Class<?> sealed) {
        Map<String, Class<?>> byName = new LinkedHashMap<>();
        Class<?> ofClass = null;
        for (Class<?> member : recordsOf(sealed).toList()) {
            if (FamilyMember.OfClass.class.isAssignableFrom(member)) {
                ofClass = member;
            } else {
                byName.put(FamilyMember.nameOf(member), member);
            }
        }
        return new Family(tag, byName, Optional.ofNullable(ofClass));
    }

    /** Returns the records of a sealed family, including those of the sealed interfaces within it. */
    private static Stream<Class<?>> recordsOf(Class<?> type) {
        return type.isRecord()
                ? Stream.of(type)
                : Stream.of(type.getPermittedSubclasses()).flatMap(Shape::recordsOf);
    }

    private static KeysOfEnum keysOfEnum(ParameterizedType map) {
        Class<?> keys = (Class<?>) map.getActualTypeArguments()[0];
        Map<String, Key> notes = new HashMap<>();
        Arrays.stream(keys.getFields()).forEach(field -> notes.put(field.getName(), field.getAnnotation(Key.class)));
        List<?> constants = List.of(keys.getEnumConstants());
        return new KeysOfEnum(
                constants,
                constants.stream()
                        .map(constant -> ((Enum<?>) constant).name())
                        .map(name -> Property.of(
                                name,
                                map.getActualTypeArguments()[1],
                                requireNonNull(notes.get(name), name + " needs @Key")))
                        .toList());
    }
}
