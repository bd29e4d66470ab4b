package io.rdmasim.formats.binding;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.yaml.BadSetting;
import io.rdmasim.formats.yaml.Setting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The errors of one reading. A setting gets one error at most, because a second would only follow from the first.
 */
public final class Problems {
    private static final int MAX_ERRORS = 30;

    private final List<BadInputException> errors = new ArrayList<>();

    /** The paths of the settings that have an error, or whose errors may only follow from another. */
    private final Set<String> suspect = new HashSet<>();

    private int failures;

    /** Adds an error. Once there are too many to go on, it throws them all. */
    public void add(BadInputException error) {
        failures++;
        if (errors.size() < MAX_ERRORS && (!(error instanceof BadSetting bad) || suspect.add(bad.path()))) {
            errors.add(error);
        }
        if (errors.size() == MAX_ERRORS) {
            throwIfAny();
        }
    }

    /** Runs one step of the reading. If it fails, its error is kept and the result is empty. */
    public <T> Optional<T> attempt(Supplier<@Nullable T> step) {
        try {
            return Optional.ofNullable(step.get());
        } catch (BadInputException e) {
            add(e);
            return Optional.empty();
        }
    }

    /** Runs a step that has no result, and keeps its error. */
    public void check(Runnable step) {
        try {
            step.run();
        } catch (BadInputException e) {
            add(e);
        }
    }

    /** Suppresses any later error at this path, because it might only follow from one that is already reported. */
    public void suppress(String path) {
        suspect.add(path);
    }

    /** Drops the errors of a setting that has no effect, and of all that it holds. */
    void forget(Setting unused) {
        errors.removeIf(error -> error instanceof BadSetting bad && isWithin(bad.path(), unused.path()));
    }

    /** Tells whether a setting, or anything that it holds, has an error. */
    public boolean anyWithin(Setting setting) {
        return suspect.stream().anyMatch(path -> isWithin(path, setting.path()));
    }

    public boolean isEmpty() {
        return errors.isEmpty();
    }

    /** Returns one exception with a line for each error. There must be at least one error. */
    public BadInputException all() {
        return BadInputException.all(errors);
    }

    public void throwIfAny() {
        if (!errors.isEmpty()) {
            throw all();
        }
    }

    /** Returns how many steps have failed, whether or not their errors are reported. */
    int failures() {
        return failures;
    }

    static boolean isWithin(String path, String outer) {
        return path.equals(outer) || path.startsWith(outer + ".");
    }
}
