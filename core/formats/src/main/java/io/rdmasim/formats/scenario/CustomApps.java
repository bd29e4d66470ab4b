package io.rdmasim.formats.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppSetting;
import io.rdmasim.formats.Units;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Placements;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.function.Function;

/** Reads apps that a scenario names by their class, and fills their settings records from its keys. */
final class CustomApps {
    private final AppClasses classes;
    private final Selectors selectors;
    private final Advice advice;
    private boolean used;

    CustomApps(AppClasses classes, Selectors selectors, Advice advice) {
        this.classes = classes;
        this.selectors = selectors;
        this.advice = advice;
    }

    boolean isUsed() {
        return used;
    }

    AppReader.Kind kindOf(Setting className, Setting item) {
        used = true;
        if (!classes.isNeeded()) {
            return new Unloaded(List.copyOf(item.entries().keySet()));
        }
        try {
            Class<?> type = classes.load(className);
            Constructor<?> constructor = constructorOf(type, className);
            warnOfSharedState(type, className);
            return new Loaded(className, constructor);
        } catch (LinkageError e) {
            throw className.error("cannot be loaded: " + e);
        }
    }

    private static Constructor<?> constructorOf(Class<?> type, Setting className) {
        if (!App.class.isAssignableFrom(type)
                || Modifier.isAbstract(type.getModifiers())
                || !Modifier.isPublic(type.getModifiers())) {
            throw className.error(
                    type.getName() + " is not a public, concrete class that implements " + App.class.getName());
        }
        List<Constructor<?>> fitting = Arrays.stream(type.getConstructors())
                .filter(constructor -> {
                    Class<?>[] takes = constructor.getParameterTypes();
                    return (takes.length == 1
                                    || (takes.length == 2
                                            && takes[1].isRecord()
                                            && Modifier.isPublic(takes[1].getModifiers())))
                            && takes[0] == AppContext.class;
                })
                .toList();
        if (fitting.size() != 1) {
            throw className.error(
                    type.getName()
                            + " needs one public constructor that takes an AppContext, and optionally a public record of settings");
        }
        return fitting.get(0);
    }

    private void warnOfSharedState(Class<?> type, Setting className) {
        Arrays.stream(type.getNestMembers())
                .flatMap(member -> Arrays.stream(member.getDeclaredFields()))
                .filter(field -> Modifier.isStatic(field.getModifiers())
                        && !Modifier.isFinal(field.getModifiers())
                        && !field.isSynthetic())
                .map(field -> field.getDeclaringClass().getSimpleName() + "." + field.getName())
                .sorted()
                .forEach(
                        field -> advice.warn(
                                className,
                                "the static field " + field
                                        + " is shared by the hosts of a process, so the result may depend on how the run is divided"));
    }

    private static String keyOf(RecordComponent component) {
        return component.getName().replaceAll("(?<=[a-z\\d])(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
    }

    /** Gives an unchecked exception back as it is. */
    private static Object construct(Constructor<?> constructor, Object... arguments) {
        try {
            return constructor.newInstance(arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException unchecked
                    ? unchecked
                    : new UndeclaredThrowableException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private record Unloaded(List<String> keys) implements AppReader.Kind {
        @Override
        public NavigableMap<Integer, Function<AppContext, App>> read(Section app, String name, List<NodeSpec> hosts) {
            return Placements.each(hosts, process -> {
                throw new IllegalStateException("the scenario was read without its apps' classes");
            });
        }
    }

    private final class Loaded implements AppReader.Kind {
        private final Setting className;
        private final Constructor<?> constructor;
        private final List<RecordComponent> components;

        Loaded(Setting className, Constructor<?> constructor) {
            this.className = className;
            this.constructor = constructor;
            components = constructor.getParameterCount() == 1
                    ? List.of()
                    : List.of(constructor.getParameterTypes()[1].getRecordComponents());
        }

        @Override
        public List<String> keys() {
            return components.stream().map(CustomApps::keyOf).toList();
        }

        /** One record serves all hosts. If its constructor refuses the values, that is an error of the scenario. */
        @Override
        public NavigableMap<Integer, Function<AppContext, App>> read(Section app, String name, List<NodeSpec> hosts) {
            if (constructor.getParameterCount() == 1) {
                return Placements.each(hosts, process -> (App) construct(constructor, process));
            }
            Object[] values =
                    components.stream().map(component -> value(component, app)).toArray();
            Object settings;
            try {
                Class<?>[] types =
                        components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
                settings = construct(constructor.getParameterTypes()[1].getConstructor(types), values);
            } catch (NoSuchMethodException | RuntimeException | LinkageError e) {
                throw app.whole()
                        .error(e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : e.toString());
            }
            return Placements.each(hosts, process -> (App) construct(constructor, process, settings));
        }

        private Object value(RecordComponent component, Section app) {
            String key = keyOf(component);
            AppSetting note = component.getAnnotation(AppSetting.class);
            Setting setting =
                    note == null || note.fallback().isEmpty() || app.find(key).isPresent()
                            ? app.require(key)
                            : new Setting(
                                    className.place(),
                                    "the fallback of " + component.getName(),
                                    new Setting.Text(note.fallback()));
            AppSetting.Unit unit = note == null ? AppSetting.Unit.NONE : note.unit();
            String type = component.getGenericType().getTypeName();
            if (unit != AppSetting.Unit.NONE && !type.equals("long")) {
                throw className.error("its setting " + component.getName() + " has a unit, so it must be a long");
            }
            if (component.getType().isEnum()) {
                return setting.choice(List.of(component.getType().getEnumConstants()));
            }
            return switch (type) {
                case "int" -> (Object) (int) setting.integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
                case "long" ->
                    (Object)
                            switch (unit) {
                                case NONE -> setting.integer(Long.MIN_VALUE, Long.MAX_VALUE);
                                case TIME -> setting.time();
                                case BYTES -> (long) setting.parse(Units::bytes);
                            };
                case "double" -> (Object) setting.parse(Units::number).doubleValue();
                case "boolean" -> (Object) setting.flag();
                case "java.lang.String" -> setting.text();
                case "java.util.List<java.lang.String>" -> selectors.names(setting);
                default ->
                    throw className.error(
                            "its setting " + component.getName() + " is a " + type + ", which a scenario cannot give");
            };
        }
    }
}
