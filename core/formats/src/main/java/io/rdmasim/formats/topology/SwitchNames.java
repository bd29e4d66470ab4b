package io.rdmasim.formats.topology;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Glob;
import io.rdmasim.formats.HostList;
import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.wire.Lid;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The nodes that the user says are switches, by names, ranges and globs. */
final class SwitchNames {
    private static final int MAX_GLOBS = 1000;

    private final String fileName;
    private final Set<String> names = new HashSet<>();
    private final Map<String, Predicate<String>> globs = new LinkedHashMap<>();
    private final Set<String> notFound = new LinkedHashSet<>();
    private final Set<String> offered = new LinkedHashSet<>();

    SwitchNames(List<String> written, String fileName) {
        this.fileName = fileName;
        try {
            written.stream()
                    .flatMap(text -> HostList.terms(text).stream())
                    .flatMap(term -> HostList.expand(term).stream())
                    .forEach(this::add);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(fileName, "in the names of its switches, " + e.getMessage());
        }
    }

    boolean isGiven() {
        return !names.isEmpty() || !globs.isEmpty();
    }

    /** Tells whether a node is named, by the name that it gets or by the text that the file has for it. */
    boolean includes(String name, String written) {
        offered.add(name);
        List<String> matching = Stream.concat(
                        Stream.of(name, written).filter(names::contains),
                        globs.entrySet().stream()
                                .filter(glob -> glob.getValue().test(name)
                                        || glob.getValue().test(written))
                                .map(Map.Entry::getKey))
                .toList();
        matching.forEach(notFound::remove);
        return !matching.isEmpty();
    }

    /** Refuses a name that {@link #includes} has matched with no node. */
    void requireAllFound() {
        if (!notFound.isEmpty()) {
            String name = notFound.iterator().next();
            throw new BadInputException(
                    fileName,
                    "'%s' is named as a switch, but matches no node%s".formatted(name, Spelling.hint(name, offered)));
        }
    }

    private void add(String name) {
        notFound.add(name);
        if (Glob.isPattern(name)) {
            globs.put(name, Glob.matcher(name));
        } else {
            names.add(name);
        }
        if (names.size() > Lid.MAX_UNICAST || globs.size() > MAX_GLOBS) {
            throw new IllegalArgumentException("there are more than a subnet can have");
        }
    }
}
