package io.rdmasim.formats.topology;

import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.Lid;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Makes the topologies that are named by a formula: {@code star:N}, {@code fat-tree:K} and {@code leaf-spine:...}. */
public final class TopologySpec {
    private static final List<String> GENERATORS = List.of("star", "fat-tree", "leaf-spine");
    private static final List<String> LEAF_SPINE_KEYS = List.of("leaves", "spines", "hosts");
    /** The next size up needs more LIDs than a subnet has. */
    private static final int MAX_RADIX = 56;

    private TopologySpec() {}

    /** Anything else is a file's name. A drive letter is too short to be taken for a generator. */
    public static boolean isFormula(String text) {
        return text.matches("[A-Za-z_-]{2,}:[^/\\\\]*") || GENERATORS.contains(text);
    }

    /** Throws IllegalArgumentException with the cause. */
    public static Topology generate(String formula) {
        int colon = formula.indexOf(':');
        String name = (colon < 0 ? formula : formula.substring(0, colon))
                .toLowerCase(Locale.ROOT)
                .replace('_', '-');
        String arguments = colon < 0 ? "" : formula.substring(colon + 1).strip();
        return requireAddressable(
                switch (name) {
                    case "star" -> Generators.star(count("star:N", arguments, Topology.MAX_PORTS));
                    case "fat-tree" -> fatTree(count("fat-tree:K", arguments, MAX_RADIX));
                    case "leaf-spine" -> leafSpine(arguments);
                    default ->
                        throw new IllegalArgumentException(
                                "unknown topology '" + name + "'" + Spelling.hint(name, GENERATORS));
                });
    }

    static Topology requireAddressable(Topology topology) {
        if (topology.lidsNeeded() > Lid.MAX_UNICAST) {
            throw new IllegalArgumentException(
                    "the fabric needs %s LIDs, and a subnet has %s".formatted(topology.lidsNeeded(), Lid.MAX_UNICAST));
        }
        return topology;
    }

    private static Topology fatTree(int radix) {
        if (radix % 2 != 0) {
            throw new IllegalArgumentException("fat-tree:K needs an even number of ports, not " + radix);
        }
        return Generators.fatTree(radix);
    }

    private static Topology leafSpine(String arguments) {
        Map<String, Integer> counts = new HashMap<>();
        for (String argument : arguments.split(",", -1)) {
            String[] pair = argument.split("=", 2);
            String key = pair[0].strip();
            if (pair.length < 2
                    || !LEAF_SPINE_KEYS.contains(key)
                    || counts.put(key, count(key, pair[1].strip(), Topology.MAX_PORTS)) != null) {
                throw new IllegalArgumentException(
                        "cannot use '" + argument + "': write leaf-spine:leaves=L,spines=S,hosts=H");
            }
        }
        ToIntFunction<String> given = key -> Optional.ofNullable(counts.get(key))
                .orElseThrow(() -> new IllegalArgumentException("leaf-spine needs " + key + "=N"));
        if (given.applyAsInt("hosts") + given.applyAsInt("spines") > Topology.MAX_PORTS) {
            throw new IllegalArgumentException(
                    "a leaf has at most " + Topology.MAX_PORTS + " ports for its hosts and spines");
        }
        return Generators.leafSpine(given.applyAsInt("leaves"), given.applyAsInt("spines"), given.applyAsInt("hosts"));
    }

    private static int count(String what, String text, int max) {
        int count = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (count < 1 || count > max) {
            throw new IllegalArgumentException("%s needs a number from 1 to %s, not '%s'".formatted(what, max, text));
        }
        return count;
    }
}
