package io.rdmasim.formats.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppSetting;
import io.rdmasim.formats.binding.Property;
import io.rdmasim.formats.binding.Shape;
import io.rdmasim.formats.binding.ValueType;
import io.rdmasim.formats.binding.ValueTypes;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.keys.Key.Unit;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Loads the apps that a scenario names by their classes, and has the binder fill their settings records. */
final class UserApps {
    /** The settings of an app whose constructor takes none. */
    public record NoSettings() {}

    private final AppClasses classes;
    private final Resolution resolution;

    UserApps(AppClasses classes, Resolution resolution) {
        this.classes = classes;
        this.resolution = resolution;
    }

    /** Loads the app of an entry of {@code apps}. All its hosts share one settings record. */
    Function<AppContext, App> load(Setting entry) {
        Setting className = entry.get("app");
        if (!classes.isNeeded()) {
            return UserApps::notLoaded;
        }
        try {
            Class<?> type = classes.load(className);
            Constructor<?> constructor = constructorOf(type, className);
            warnOfSharedState(type, className);
            boolean hasSettings = constructor.getParameterCount() == 2;
            Shape shape = shapeOf(hasSettings ? constructor.getParameterTypes()[1] : NoSettings.class, className);

            return resolution
                    .binder()
                    .bind(shape, entry, FixedKeys.OF_APP)
                    .<Function<AppContext, App>>map(settings -> process ->
                            hasSettings ? construct(constructor, process, settings) : construct(constructor, process))
                    .orElse(UserApps::notLoaded);
        } catch (LinkageError e) {
            throw className.error("cannot be loaded: " + e);
        }
    }

    private static App notLoaded(AppContext unused) {
        throw new IllegalStateException("the scenario was read without its apps' classes");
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
                        field -> resolution
                                .advice()
                                .warn(
                                        className,
                                        "the static field " + field
                                                + " is shared by the hosts of a process, so the result may depend on how the run is divided"));
    }

    private Shape shapeOf(Class<?> settings, Setting className) {
        return new Shape(
                settings,
                Arrays.stream(settings.getRecordComponents())
                        .<Shape.Member>map(component -> property(component, className))
                        .toList());
    }

    private Property property(RecordComponent component, Setting className) {
        AppSetting note = component.getAnnotation(AppSetting.class);
        Unit unit = switch (note == null ? AppSetting.Unit.NONE : note.unit()) {
            case NONE -> Unit.NONE;
            case TIME -> Unit.TIME;
            case BYTES -> Unit.BYTES;
        };
        if (unit != Unit.NONE && component.getType() != long.class) {
            throw className.error("its setting " + component.getName() + " has a unit, so it must be a long");
        }
        String typeName = component.getGenericType().getTypeName();
        ValueType type = typeName.equals("java.util.List<java.lang.String>")
                ? new ValueType.HostNames(resolution.selectors()::names)
                : ValueTypes.scalar(component.getType(), unit)
                        .orElseThrow(() -> className.error("its setting " + component.getName() + " is a " + typeName
                                + ", which a scenario cannot give"));
        return new Property(
                Property.keyOf(component.getName()),
                type,
                note == null ? "" : note.fallback(),
                /* absent= */ "",
                /* assumed= */ "",
                /* doc= */ "");
    }

    /** Calls the app's constructor. An unchecked exception from it is thrown on unwrapped. */
    private static App construct(Constructor<?> constructor, Object... arguments) {
        try {
            return (App) constructor.newInstance(arguments);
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
}
