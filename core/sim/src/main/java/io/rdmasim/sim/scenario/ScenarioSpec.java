package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.WordOr;
import io.rdmasim.sim.scenario.app.AppSpec;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A scenario as it is written: plain data, in which no name has been resolved. */
public record ScenarioSpec(
        @Key(fallback = "1", oneOf = VERSION, doc = "The version of the scenario format.")
        int version,

        @Key(fallback = "1", doc = "Decides every random choice. The same scenario and seed give the same run.")
        long seed,

        @Key(unit = Unit.TIME, min = 1, assumed = "20d", doc = "How much simulated time the run covers.")
        long duration,

        @Key(doc = "The topology and its links; see [fabric](#fabric).")
        FabricSpec fabric,

        @Key(doc = "The subnet managers; see [sm](#sm).") WordOr<External, List<ManagerSpec>> sm,

        @Key(doc = "Gives names to [selectors](#selectors).")
        Map<String, Selector> groups,

        @Key(doc = "The devices and the software of the hosts; see [machines](#machines).")
        List<MachineSpec> machines,

        @Key(doc = "What runs on the hosts; see [apps](#apps).")
        List<AppSpec> apps,

        @Key(doc = "What goes wrong, and when; see [faults](#faults).")
        List<FaultSpec> faults,

        @Key(doc = "What the metrics must be for the run to pass; see [expect](#expect).")
        Map<String, List<String>> expect) {
    public static final int VERSION = 1;

    /** The word for a subnet manager that is another program. */
    public enum External {
        EXTERNAL
    }

    /** The keys of {@code fabric}. */
    public record FabricSpec(
            @Key(
                    doc = "[A formula](topologies.md), such as `fat-tree:8`, or a file, whose path is relative to the"
                            + " scenario.")
            String topology,

            @Key(
                    absent = "`separate`; `joined` for `rails`",
                    doc = "With `joined`, the adapters of a topology file whose descriptions begin with the same word"
                            + " are [one machine](topologies.md#machines-with-several-adapters).")
            Optional<Adapters> adapters,

            @Key(
                    doc =
                            "Names, ranges and globs of [the nodes of a topology file that are switches](topologies.md#which-nodes-are-switches), where the file does not say.")
            List<String> switches,

            @Key(
                    fallback = "up",
                    doc = "With `up`, the fabric is configured at time 0. With `cold`, the subnet manager has to bring"
                            + " it up.")
            Start start,

            @Inline FabricSettings links) {}

    /** Whether adapters are hosts by themselves, or parts of machines. */
    public enum Adapters {
        SEPARATE,
        JOINED
    }

    /** The state in which a fabric begins. */
    public enum Start {
        UP,
        COLD
    }

    /** One entry in the list of machines. */
    public record MachineSpec(
            @Key(unit = Unit.HOSTS, absent = "`all`", doc = "The hosts to which the entry applies.")
            Optional<Selector> hosts,

            @Inline Machine machine) {}
}
