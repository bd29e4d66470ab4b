package io.rdmasim.formats.scenario;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.yaml.BadSetting;
import io.rdmasim.formats.yaml.Overrides;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Finds all of a scenario's errors. A reader stops at its first, so this mends that setting and has it read again. An
 * error that may only follow from the mending is not reported.
 */
final class Proofreader {
    private static final int MOST_ERRORS = 30;

    /** Mending can take a few readings for each error. */
    private static final int MOST_READINGS = 200;

    private static final String SELECTOR = "groups\\.[^.]+|.*\\.(hosts|to)";
    private static final String COUNTS = ".*\\.(fanout|pick|paths|port|rolling)";

    /** What takes the place of a setting that others cannot do without. Doubt is cast on paths, or on whole errors. */
    private record StandIn(String path, String yaml, String castsDoubtOn) {}

    private static final List<StandIn> STAND_INS = List.of(
            new StandIn("duration", "20d", "faults\\.\\d+\\.(every|rolling): gives .*"),
            new StandIn("fabric", "{topology: ''}", "fabric\\.topology"),
            new StandIn(
                    "fabric\\.topology",
                    "star:2",
                    "(" + SELECTOR + "|" + COUNTS + "|.*\\.(switches|links|roots|full|limited|tables))(\\.\\d+)?"),
            new StandIn(SELECTOR, "all", COUNTS));

    private final List<BadInputException> errors;
    private final List<Pattern> doubted = new ArrayList<>();
    private final Set<String> replaced = new HashSet<>();
    private Setting root;

    private Proofreader(Setting root, List<BadInputException> errors) {
        this.root = root;
        this.errors = errors;
    }

    /** {@code overrides} are PATH=VALUE, applied in order. */
    static <T> T read(String yaml, String name, List<String> overrides, Function<Setting, T> reader) {
        List<BadInputException> errors = new ArrayList<>();
        Setting root = Yaml.parse(yaml, name, errors::add);
        for (String override : overrides) {
            try {
                root = Overrides.apply(root, override);
            } catch (BadInputException e) {
                errors.add(e);
            }
        }
        return new Proofreader(root, errors).read(reader);
    }

    private <T> T read(Function<Setting, T> reader) {
        for (int readings = 0; readings < MOST_READINGS && errors.size() < MOST_ERRORS; readings++) {
            try {
                T read = reader.apply(root);
                if (errors.isEmpty()) {
                    return read;
                }
                break;
            } catch (BadSetting e) {
                if (doubted.stream()
                        .noneMatch(pattern -> pattern.matcher(e.path()).matches()
                                || pattern.matcher(e.problem()).matches())) {
                    errors.add(e);
                }
                if (!mend(e)) {
                    break;
                }
            } catch (BadInputException e) {
                errors.add(e);
                break;
            }
        }
        throw BadInputException.all(errors);
    }

    /** Returns false if nothing is left to mend. */
    private boolean mend(BadSetting error) {
        Setting before = root;
        List<Setting> chain = root.chainTo(error.path());
        Setting last = chain.get(chain.size() - 1);
        if (!error.knownKeys().isEmpty() && chain.size() > 1) {
            respell(chain.get(chain.size() - 2), last, error.knownKeys());
        } else if (!standIn(error.path(), last) && chain.size() > 1) {
            remove(chain.get(chain.size() - 2), last);
        }
        return !root.equals(before);
    }

    private void respell(Setting parent, Setting misspelt, List<String> known) {
        String key = parent.keyOf(misspelt.path());
        Optional<String> meant = Spelling.nearest(key, known).filter(nearest -> !parent.has(nearest));
        if (meant.isPresent()) {
            doubt(misspelt.path());
            root = root.replacing(parent, parent.without(key).with(meant.get(), misspelt));
        } else {
            remove(parent, misspelt);
            // It may have been meant as one that is now missing.
            known.stream().filter(other -> !parent.has(other)).forEach(other -> doubt(parent.pathTo(other)));
        }
    }

    /** {@code nearest} is the setting, or if that is missing its parent. */
    private boolean standIn(String path, Setting nearest) {
        Optional<StandIn> found =
                STAND_INS.stream().filter(standIn -> path.matches(standIn.path)).findFirst();
        if (found.isEmpty() || !replaced.add(path)) {
            return false;
        }
        Setting value = Yaml.parseValue(found.get().yaml, nearest.place(), path);
        root = root.replacing(nearest, nearest.path().equals(path) ? value : nearest.with(nearest.keyOf(path), value));
        doubt(path);
        doubted.add(Pattern.compile(found.get().castsDoubtOn));
        return true;
    }

    private void remove(Setting parent, Setting child) {
        doubt(parent.path());
        doubt(child.path());
        doubt(child.path().replaceFirst("\\.every$", ".times"));
        if (child.path().matches("apps(\\.\\d+(\\.name)?)?")) {
            doubted.add(Pattern.compile("expect\\.apps\\..*|faults\\.\\d+\\.set.*"));
        }
        root = root.replacing(
                parent,
                parent.content() instanceof Setting.Items list
                        ? new Setting(
                                parent.place(),
                                parent.path(),
                                new Setting.Items(list.items().stream()
                                        .filter(item -> !item.equals(child))
                                        .toList()))
                        : parent.without(parent.entries().keySet().stream()
                                .filter(key -> parent.get(key).equals(child))
                                .toArray(String[]::new)));
    }

    private void doubt(String path) {
        doubted.add(Pattern.compile(Pattern.quote(path)));
    }
}
