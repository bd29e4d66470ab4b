package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Subnets.configuration;
import static io.rdmasim.sim.rig.Subnets.hostPorts;
import static io.rdmasim.sim.rig.Subnets.ports;
import static io.rdmasim.sim.rig.Subnets.route;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.wire.PortState;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The subnet manager on a fabric that is read from a dump, beside the tables that OpenSM made for it. */
class DumpedFabricTest {

    @Test
    void aColdStartEndsWithTheTablesOfStartUp() throws IOException {
        Rig cold = fabric("cold", "faults: [{do: latency, switches: all, jitter: 50us}]");
        assertThat(ports(cold).map(Port::state)).containsOnly(PortState.INITIALIZE);
        cold.run(5 * SECOND);

        assertThat(ports(cold).map(Port::state)).containsOnly(PortState.ACTIVE);
        assertThat(configuration(cold)).isEqualTo(configuration(fabric("up", "")));
        assertThat(cold.resultSoFar().measure("sm.subnet_up_s")).isBetween(1e-5, 5.0);
    }

    @Test
    void everyRouteIsAsShortAsTheRealOpenSms() throws IOException {
        Rig rig = fabric("up", "");
        Map<String, Map<Long, Integer>> theirs = new HashMap<>();
        try (InputStream in = getClass().getResourceAsStream("/opensm-lfts-minhop.dump")) {
            Matcher line = Pattern.compile("\\('(\\w+)'\\):|0x\\w{4} (\\d+) # .* portguid 0x(\\w+)")
                    .matcher(new String(in.readAllBytes(), UTF_8));
            for (Map<Long, Integer> table = null; line.find(); ) {
                if (line.group(1) != null) {
                    table = theirs.computeIfAbsent(line.group(1), name -> new HashMap<>());
                } else {
                    table.put(Long.parseLong(line.group(3), 16), Integer.parseInt(line.group(2)));
                }
            }
        }
        assertThat(theirs).hasSize(6);
        for (String from : theirs.keySet()) {
            hostPorts(rig)
                    .forEach(to -> assertThat(route(rig, from, at -> ((Switch) rig.node(at)).portFor(to.lid())))
                            .hasSameSizeAs(route(rig, from, at -> theirs.get(at).get(to.guid()))));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"up", "cold"})
    void loadedTablesAreWrittenAsTheyAreWithTheirLids(String start) throws IOException {
        Rig rig = new FileRig(new ScenarioText(
                "duration: 1s\nfabric: {topology: dump, start: " + start + "}\nsm: {tables: lfts}",
                resource("ibnetdiscover.txt"),
                resource("opensm-lfts-minhop.dump")));
        rig.finish();
        String at = "";
        List<MatchResult> lines = Pattern.compile("\\('(\\w+)'\\):|0x(\\w{4}) (\\d+) #")
                .matcher(resource("opensm-lfts-minhop.dump"))
                .results()
                .toList();
        for (MatchResult line : lines) {
            if (line.group(1) != null) {
                at = line.group(1);
            } else {
                assertThat(((Switch) rig.node(at)).portFor(Integer.parseInt(line.group(2), 16)))
                        .isEqualTo(Integer.parseInt(line.group(3)));
            }
        }
        assertThat(lines).hasSize(6 * 39);
    }

    private static Rig fabric(String start, String more) throws IOException {
        return new FileRig(new ScenarioText(
                "duration: 60s\nfabric: {topology: dump.txt, start: " + start + "}\n" + more,
                resource("ibnetdiscover.txt")));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = DumpedFabricTest.class.getResourceAsStream("/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
