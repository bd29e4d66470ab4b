package io.rdmasim.formats.scenario;

import org.jspecify.annotations.Nullable;

/**
 * A scenario that stands by itself: what a run's folder and its control topic keep.
 *
 * @param yaml with the seed and all overrides written in
 * @param topology the text of its topology file, if it has one; the YAML then calls that file {@link #TOPOLOGY_FILE}
 * @param tables likewise for the forwarding tables that it loads, and {@link #TABLES_FILE}
 */
public record ScenarioText(
        String yaml, @Nullable String topology, @Nullable String tables) {
    public static final String SCENARIO_FILE = "scenario.yaml";
    public static final String TOPOLOGY_FILE = "topology.txt";
    public static final String TABLES_FILE = "tables.txt";

    public ScenarioText(String yaml, @Nullable String topology) {
        this(yaml, topology, null);
    }
}
