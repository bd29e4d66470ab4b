package io.rdmasim.sim.ulp.collective;

import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The ranks of a job. There is one on each adapter, and they are numbered machine by machine. */
public final class Ranks {
    private final Topology topology;
    private final List<NodeSpec> adapters = new ArrayList<>();
    private final List<Integer> machineOf = new ArrayList<>();
    /** The first rank of each machine, followed by the number of ranks. */
    private final int[] firsts;
    /** The machine with the fewest ranks. */
    private final int narrowest;

    /** {@code machines} has the adapters that the job uses on each of its machines. */
    public Ranks(Topology topology, List<List<NodeSpec>> machines) {
        this.topology = topology;
        firsts = new int[machines.size() + 1];
        for (int machine = 0; machine < machines.size(); machine++) {
            adapters.addAll(machines.get(machine));
            machineOf.addAll(Collections.nCopies(machines.get(machine).size(), machine));
            firsts[machine + 1] = adapters.size();
        }
        narrowest = machines.indexOf(Collections.min(machines, Comparator.comparingInt(List::size)));
    }

    public int count() {
        return adapters.size();
    }

    public int machines() {
        return firsts.length - 1;
    }

    /** Returns the lowest rank on a machine. */
    public int first(int machine) {
        return firsts[machine];
    }

    /** Returns the number of ranks on a machine. */
    public int countOn(int machine) {
        return firsts[machine + 1] - firsts[machine];
    }

    public NodeSpec adapter(int rank) {
        return adapters.get(rank);
    }

    int machineOf(int rank) {
        return machineOf.get(rank);
    }

    /** Returns the address by which events name a rank's adapter. */
    long eventAddress(int rank) {
        return Addresses.inEvents(Addresses.ipv4(adapter(rank).id()), topology);
    }

    /** Every ring passes every machine, so the machine with the fewest adapters sets their number. */
    int rings() {
        return countOn(narrowest);
    }

    /**
     * Returns, for each ring, the rank whose adapter takes it out of a machine. A ring keeps to adapters of one name
     * wherever the machine has that name.
     */
    List<Integer> railsOf(int machine) {
        List<OptionalInt> named = IntStream.range(0, rings())
                .mapToObj(ring -> onRailOf(first(narrowest) + ring, machine))
                .toList();
        Iterator<Integer> others = on(machine)
                .filter(rank -> !named.contains(OptionalInt.of(rank)))
                .iterator();
        List<Integer> rails = new ArrayList<>();
        named.forEach(rank -> rails.add(rank.orElseGet(others::next)));
        return rails;
    }

    /** Returns the rank on a machine whose adapter has the same device name as that of {@code rank}. */
    OptionalInt onRailOf(int rank, int machine) {
        return on(machine)
                .filter(own -> Objects.equals(deviceName(own), deviceName(rank)))
                .findFirst();
    }

    IntStream on(int machine) {
        return IntStream.range(firsts[machine], firsts[machine + 1]);
    }

    private @Nullable String deviceName(int rank) {
        return topology.deviceName(adapter(rank).id());
    }
}
