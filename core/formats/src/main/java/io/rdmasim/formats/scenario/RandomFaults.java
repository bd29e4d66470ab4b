package io.rdmasim.formats.scenario;

import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.engine.RandomStreams;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Units;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Adds faults that the seed chooses. They are written into the scenario, so its run repeats without this. */
public final class RandomFaults {
    public static final int MOST = 10_000;

    private RandomFaults() {}

    /**
     * Adds {@code count} faults. Each begins in the first half of the run and lasts up to a tenth of it, which leaves
     * time to recover.
     */
    public static ScenarioFile add(ScenarioFile file, int count) {
        if (count == 0) {
            return file;
        }
        Scenario scenario = file.scenario();
        RandomGenerator random = RandomStreams.of(scenario.seed(), RandomStreams.SCENARIO, "random-faults");
        Topology topology = scenario.topology();
        List<String> busy = scenario.apps().stream()
                .flatMap(app -> app.programs().keySet().stream())
                .distinct()
                .sorted()
                .map(host -> topology.node(host).name())
                .toList();
        List<String> hosts =
                busy.isEmpty() ? topology.hosts().stream().map(NodeSpec::name).toList() : busy;
        List<String> trunks = topology.cables().stream()
                .filter(topology::joinsSwitches)
                .map(cable -> topology.describe(cable.a()))
                .toList();
        Setting root = file.root();
        List<Setting> faults = new ArrayList<>(root.get("faults").items());
        for (int added = 0; added < count; added++) {
            Setting fault = Yaml.parse("{}", "--random-faults")
                    .with("at", time(scenario.duration() / 2, random))
                    .with("for", time(scenario.duration() / 10, random));
            String kind =
                    oneOf(List.of("port-down", "port-down", "restart", "crash", "pause", "loss", "latency"), random);
            boolean onTrunk = kind.matches("port-down|loss|latency") && !trunks.isEmpty() && random.nextInt(4) == 0;
            fault = fault.with("do", kind).with(onTrunk ? "links" : "hosts", oneOf(onTrunk ? trunks : hosts, random));
            faults.add(
                    switch (kind) {
                        case "loss" -> fault.with("rate", oneOf(List.of("0.01", "0.1", "0.5"), random));
                        case "latency" -> fault.with("add", oneOf(List.of("1ms", "10ms", "100ms"), random));
                        default -> fault;
                    });
        }
        return file.rewritten(root.with("faults", faults));
    }

    /** Draws a time below {@code most}, with about four significant digits. */
    private static String time(long most, RandomGenerator random) {
        long step = BigDecimal.ONE
                .scaleByPowerOfTen(Math.max(0, String.valueOf(most).length() - 4))
                .longValue();
        return Units.formatTime(random.nextLong(Math.max(1, most / step)) * step);
    }

    private static String oneOf(List<String> choices, RandomGenerator random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
