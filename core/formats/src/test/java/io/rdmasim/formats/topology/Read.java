package io.rdmasim.formats.topology;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Units;
import java.util.List;
import java.util.stream.Collectors;

/** A topology file that a test has read, in terms that are easy to compare. */
record Read(TopologyFile file) {
    static Read of(String text, String... switches) {
        return new Read(TopologyFile.read(text, "file", new TopologyFile.Options(List.of(switches), false)));
    }

    static Read joined(String text) {
        return new Read(TopologyFile.read(text, "file", new TopologyFile.Options(List.of(), true))
                .joined());
    }

    /** Checks that a text is refused. In {@code text}, a backslash and an n stand for the end of a line. */
    static void assertRefused(String text, String message) {
        assertThatThrownBy(() -> of(text.replace("\\n", "\n")))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("file:" + message);
    }

    Topology topology() {
        return file.topology();
    }

    List<String> switches() {
        return topology().switches().stream().map(Topology.NodeSpec::name).toList();
    }

    List<String> hosts() {
        return topology().hosts().stream().map(Topology.NodeSpec::name).toList();
    }

    /** Returns each cable's ends, and its rate and latency if it has them. */
    List<String> cables() {
        return topology().cables().stream()
                .map(cable -> topology().describe(cable.a()) + " " + topology().describe(cable.b())
                        + (cable.rate() == null ? "" : " " + file.spell(cable.rate()))
                        + (cable.latency() == 0 ? "" : " " + Units.formatTime(cable.latency())))
                .toList();
    }

    String assumed() {
        return file.assumptions().stream().map(TopologyFile.Assumption::text).collect(Collectors.joining("\n"));
    }
}
