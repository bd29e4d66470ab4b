package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import java.util.Optional;
import java.util.OptionalInt;

/** The keys that say what a fault acts on. Each kind of fault takes one of these sets. */
public sealed interface Targets {
    String HOSTS = "The hosts that the fault acts on. A fault on cables acts on all their cables.";
    String SWITCHES = "The switches that the fault acts on. A fault on cables acts on all their cables.";

    /** Which of the targets each repetition hits, and in what batches. */
    record Order(
            @Key(
                    min = 1,
                    absent = "all",
                    doc = "How many of the targets are hit. The seed chooses them anew for each repetition.")
            OptionalInt pick,

            @Key(
                    absent = "all at once",
                    doc = "Hits the targets one batch after another, as in `{batch: 1, gap: 30s}`.")
            Optional<Rolling> rolling) {}

    /** Targets that are cables: all the cables of some nodes, or single ones. */
    record Cables(
            @Key(unit = Unit.HOSTS, absent = "none", doc = HOSTS)
            Optional<Selector> hosts,

            @Key(unit = Unit.SWITCHES, absent = "none", doc = SWITCHES)
            Optional<Selector> switches,

            @Key(
                    unit = Unit.LINKS,
                    absent = "none",
                    doc =
                            "The cables that the fault acts on, each named by one end, as in `\"leaf3:7\"` or `\"leaf3:swp7\"`.")
            Optional<Selector> links,

            @Inline Order order)
            implements Targets {}

    /** Targets that are adapters. The other adapters of their machines are not affected. */
    record Adapters(
            @Key(unit = Unit.HOSTS, absent = "none", doc = HOSTS)
            Optional<Selector> hosts,

            @Inline Order order) implements Targets {}

    /** Targets that are whole machines, whichever of their adapters is named. */
    record Machines(
            @Key(unit = Unit.HOSTS, absent = "none", doc = HOSTS)
            Optional<Selector> hosts,

            @Inline Order order) implements Targets {}

    /** Targets that are switches. */
    record Switches(
            @Key(unit = Unit.SWITCHES, absent = "none", doc = SWITCHES)
            Optional<Selector> switches,

            @Inline Order order)
            implements Targets {}

    /** Targets that are nodes with a subnet manager. The default is the master's node. */
    record Managers(
            @Key(unit = Unit.HOSTS, absent = "none", doc = HOSTS)
            Optional<Selector> hosts,

            @Key(unit = Unit.SWITCHES, absent = "none", doc = SWITCHES)
            Optional<Selector> switches,

            @Inline Order order)
            implements Targets {}

    /** The cables between one side of the fabric and the rest. */
    record Border(
            @Key(unit = Unit.HOSTS, absent = "none", doc = HOSTS)
            Optional<Selector> hosts,

            @Key(unit = Unit.SWITCHES, absent = "none", doc = SWITCHES)
            Optional<Selector> switches)
            implements Targets {}

    default Optional<Selector> hosts() {
        return Optional.empty();
    }

    default Optional<Selector> switches() {
        return Optional.empty();
    }

    default Optional<Selector> links() {
        return Optional.empty();
    }

    default Order order() {
        return new Order(OptionalInt.empty(), Optional.empty());
    }
}
