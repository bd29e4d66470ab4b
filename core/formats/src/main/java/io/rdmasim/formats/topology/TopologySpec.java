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
import java.util.stream.Stream;

/** Makes the topologies that are named by a formula, such as {@code fat-tree:8}. */
public final class TopologySpec {
    private static final List<String> GENERATORS =
            List.of("star", "fat-tree", "leaf-spine", "ring", "torus", "dragonfly", "rails");

    /** The largest radix of a fat tree. The next size needs more LIDs than a subnet has. */
    private static final int MAX_RADIX = 56;

    private static final int MAX_HOST_PORTS = 8;
    private static final int USUAL_SPINES = 2;

    private TopologySpec() {}

    /**
     * Tells whether the text is a formula and not a file's name. A drive letter is too short to be taken for a
     * formula's name.
     */
    public static boolean isFormula(String text) {
        return text.matches("[A-Za-z_-]{2,}:[^/\\\\]*") || GENERATORS.contains(text);
    }

    /** Builds the topology of a formula, or throws IllegalArgumentException with the cause. */
    public static Topology generate(String formula) {
        int colon = formula.indexOf(':');
        String name = (colon < 0 ? formula : formula.substring(0, colon))
                .toLowerCase(Locale.ROOT)
                .replace('_', '-');
        String arguments = colon < 0 ? "" : formula.substring(colon + 1).strip();
        return requireAddressable(
                switch (name) {
                    case "star" -> star(arguments);
                    case "fat-tree" -> fatTree(count("fat-tree:K", arguments, MAX_RADIX));
                    case "leaf-spine" -> leafSpine(arguments);
                    case "ring", "torus" -> torus(name, arguments);
                    case "dragonfly" -> dragonfly(arguments);
                    case "rails" -> rails(arguments);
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

    /** Builds a star. The arguments are the number of hosts, and optionally {@code ports=P} for each host. */
    private static Topology star(String arguments) {
        String[] parts = arguments.split(",", 2);
        int hosts = count("star:N", parts[0].strip(), Topology.MAX_PORTS);
        int ports = parts.length == 1 ? 1 : counts("star", "ports=P", parts[1])[0];
        if (ports > MAX_HOST_PORTS) {
            throw new IllegalArgumentException("a host may have at most " + MAX_HOST_PORTS + " ports");
        }
        requireFits(1, hosts, hosts * ports);
        return Generators.star(hosts, ports);
    }

    private static Topology fatTree(int radix) {
        if (radix % 2 != 0) {
            throw new IllegalArgumentException("fat-tree:K needs an even number of ports, not " + radix);
        }
        return Generators.fatTree(radix);
    }

    private static Topology leafSpine(String arguments) {
        int[] given = counts("leaf-spine", "leaves=L,spines=S,hosts=H", arguments);
        requireFits(given[0], given[2], given[2] + given[1]);
        return Generators.leafSpine(given[0], given[1], given[2]);
    }

    /**
     * The arguments are the size of each dimension, as in {@code 4x4x4}, and optionally {@code hosts=H} for each
     * switch.
     */
    private static Topology torus(String name, String arguments) {
        String[] parts = arguments.split(",", 2);
        List<Integer> sizes = Stream.of(parts[0].split("[xX×]", name.equals("ring") ? 1 : -1))
                .map(size -> count("a size of a " + name, size.strip(), Lid.MAX_UNICAST))
                .toList();
        int hosts = parts.length == 1 ? 1 : counts(name, "hosts=H", parts[1])[0];
        requireFits(
                sizes.stream().mapToDouble(size -> size).reduce(1, (product, size) -> product * size),
                hosts,
                hosts + 2 * sizes.size());
        return Generators.torus(sizes, hosts);
    }

    private static Topology dragonfly(String arguments) {
        int[] given = counts("dragonfly", "groups=G,switches=S,hosts=H", arguments);
        requireFits((double) given[0] * given[1], given[2], Generators.dragonflyPorts(given[0], given[1], given[2]));
        return Generators.dragonfly(given[0], given[1], given[2]);
    }

    private static Topology rails(String arguments) {
        Map<String, String> given = arguments("rails", "machines=M,rails=R,spines=S", arguments);
        int machines = count("machines", required("rails", given, "machines"), Lid.MAX_UNICAST);
        int rails = count("rails", required("rails", given, "rails"), JoinedAdapters.MAX_PER_MACHINE);
        int spines =
                count("spines", given.getOrDefault("spines", String.valueOf(USUAL_SPINES)), 0, Topology.MAX_PORTS - 1);
        int groups = (machines - 1) / (Topology.MAX_PORTS - spines) + 1;
        if (spines == 0 && groups > 1) {
            throw new IllegalArgumentException(
                    "without spines a rail is one switch, which takes at most " + Topology.MAX_PORTS + " machines");
        }
        requireFits(rails, machines, groups * rails);
        return Generators.rails(machines, rails, spines, groups);
    }

    /** Refuses a topology that is too large, before anything is built. */
    private static void requireFits(double switchesWithHosts, int hostsEach, int ports) {
        if (switchesWithHosts * (hostsEach + 1) > Lid.MAX_UNICAST) {
            throw new IllegalArgumentException("the fabric needs too many LIDs: a subnet has " + Lid.MAX_UNICAST);
        }
        if (ports > Topology.MAX_PORTS) {
            throw new IllegalArgumentException(
                    "its switches would need %s ports, and the most is %s".formatted(ports, Topology.MAX_PORTS));
        }
    }

    /** Returns the values of {@code form}'s keys, in its order. */
    private static int[] counts(String name, String form, String arguments) {
        Map<String, String> given = arguments(name, form, arguments);
        return keysOf(form).stream()
                .mapToInt(key -> count(key, required(name, given, key), Topology.MAX_PORTS))
                .toArray();
    }

    private static Map<String, String> arguments(String name, String form, String arguments) {
        Map<String, String> given = new HashMap<>();
        for (String argument : arguments.split(",", -1)) {
            String[] pair = argument.split("=", 2);
            String key = pair[0].strip();
            if (pair.length < 2 || !keysOf(form).contains(key) || given.put(key, pair[1].strip()) != null) {
                throw new IllegalArgumentException("cannot use '" + argument + "': " + name + " takes " + form);
            }
        }
        return given;
    }

    private static List<String> keysOf(String form) {
        return Stream.of(form.split(",", -1)).map(pair -> pair.split("=", 2)[0]).toList();
    }

    private static String required(String name, Map<String, String> given, String key) {
        return Optional.ofNullable(given.get(key))
                .orElseThrow(() -> new IllegalArgumentException(name + " needs " + key + "=N"));
    }

    private static int count(String what, String text, int max) {
        return count(what, text, 1, max);
    }

    private static int count(String what, String text, int min, int max) {
        int count = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
        if (count < min || count > max) {
            throw new IllegalArgumentException(
                    "%s needs a number from %s to %s, not '%s'".formatted(what, min, max, text));
        }
        return count;
    }
}
