package io.rdmasim.formats.topology;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Gives the nodes of a dump short, unique names that a selector can hold. */
final class NodeNames {
    /** A managed switch describes itself as {@code MF0;name:model/slot}. */
    private static final Pattern MANAGED_SWITCH = Pattern.compile("MF\\d+;([^:]+):[^/]*(.*)");

    private NodeNames() {}

    /**
     * Names each node by the first word of its description. If another node shares that word, the whole description is
     * used, and if that is shared too, the GUID is added.
     */
    static List<String> of(List<String> descriptions, List<Long> guids) {
        List<String> whole = descriptions.stream().map(NodeNames::words).toList();
        List<String> names =
                whole.stream().map(words -> clean(words.split(" ", 2)[0])).toList();
        names = whereShared(names, index -> clean(whole.get(index)));
        return whereShared(
                names, index -> clean(whole.get(index)) + "_" + HexFormat.of().toHexDigits(guids.get(index)));
    }

    private static List<String> whereShared(List<String> names, IntFunction<String> longer) {
        Map<String, Integer> uses = new HashMap<>();
        names.forEach(name -> uses.merge(name, 1, Integer::sum));
        return IntStream.range(0, names.size())
                .mapToObj(index -> uses.getOrDefault(names.get(index), 0) > 1 ? longer.apply(index) : names.get(index))
                .toList();
    }

    static boolean isOfManagedSwitch(String description) {
        return MANAGED_SWITCH.matcher(description).matches();
    }

    private static String words(String description) {
        Matcher managed = MANAGED_SWITCH.matcher(description.strip());
        return managed.matches() ? managed.group(1) + managed.group(2).replace('/', ' ') : description.strip();
    }

    static String clean(String text) {
        return text.strip().replaceAll("[^\\p{L}\\p{N}_.-]+", "_");
    }
}
