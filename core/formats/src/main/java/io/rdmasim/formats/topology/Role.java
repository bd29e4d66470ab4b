package io.rdmasim.formats.topology;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a device of a cable list is. */
enum Role {
    HOST,
    SWITCH,
    /** A part of the management network, or a placeholder. It carries no RDMA, and is left out. */
    OUT_OF_BAND;

    private static final Set<String> SWITCH_WORDS = Set.of(
            "switch",
            "sw",
            "ibsw",
            "leaf",
            "spine",
            "superspine",
            "tor",
            "core",
            "agg",
            "aggregation",
            "border",
            "exit",
            "internet",
            "router");
    private static final Set<String> HOST_WORDS = Set.of(
            "host", "server", "srv", "node", "ca", "hca", "adapter", "nic", "compute", "gpu", "dgx", "hgx", "storage");
    private static final Pattern OUT_OF_BAND_TYPE = Pattern.compile("(?i)oob\\b.*|fake");
    private static final Pattern NOT_LETTERS = Pattern.compile("[^a-z]+");

    /** Reads a type such as the {@code function} of NVIDIA Air, or returns null if it says nothing that is known. */
    static @Nullable Role ofType(String type) {
        return OUT_OF_BAND_TYPE.matcher(type).matches() ? OUT_OF_BAND : ofWords(type);
    }

    /** Returns what the last telling word of a text says, so that storage-leaf1 is a switch and leaf1-host2 is a host. */
    static @Nullable Role ofWords(String text) {
        Role role = null;
        for (String word : NOT_LETTERS.split(text.toLowerCase(Locale.ROOT), -1)) {
            role = SWITCH_WORDS.contains(word) ? SWITCH : HOST_WORDS.contains(word) ? HOST : role;
        }
        return role;
    }
}
