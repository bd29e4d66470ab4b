package io.rdmasim.formats.scenario;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.host.Machine;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScenarioFileTest {
    private static final String HEAD = "duration: 10s\nfabric: {topology: 'fat-tree:4'}\n";

    @TempDir
    Path dir;

    /** Each is line 3 of a file that is otherwise good. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            fault: []                                                  | unknown key; did you mean 'faults'?
            duration: 5s                                               | given twice; the first is at
            version: 2                                                 | reads scenarios of version 1
            seed: one                                                  | seed: 'one' is not a number
            apps: [{app: server, hosts: h[1-8]}]                       | write "h[1-8]"
            apps: [{app: sever, hosts: h1}]                            | did you mean 'server'?
            apps: [{app: a.B, hots: h1, own: 1}]                       | did you mean 'hosts'?
            apps: [{app: server, hosts: h1, backlog: 0}]               | not a whole number of 1 or more
            apps: [{app: server}]                                      | 'hosts' is missing
            apps: [{app: server, hosts: h16}]                          | there is no host or group 'h16'
            apps: [{app: server, hosts: leaf0}]                        | leaf0 is not a host
            apps: [{app: server, hosts: "x*"}]                         | 'x*' matches no host
            apps: [{app: server, hosts: "h[8-1]"}]                     | runs backwards
            apps: [{app: server, hosts: h1, start: 5}]                 | apps.0.start: '5' needs a unit
            apps: [{app: server, hosts: h1, start: -1s}]               | is negative
            apps: [{app: server, hosts: h1}, {app: server, hosts: h2}] | give each its own name
            apps: [{app: server, hosts: h1}, {app: server, name: b, hosts: h1}] | already listens on port 4420 of h1
            apps: [{app: client, hosts: h1, to: h2, fanout: 2}]        | from 1 to 1
            apps: [{app: client, hosts: h1, to: h2, qp: {retry_cnt: 8}}] | apps.0.qp.retry_cnt: '8' is not a whole number from 0 to 7
            apps: [{app: write-bw, hosts: all}]                        | give either 'to' or 'pattern
            groups: {a: b, b: a}                                       | contains itself
            faults: [{at: 1s, do: loss, hosts: h1, rate: 2}]           | not a number from 0 to 1
            faults: [{at: 1s, do: restart, hosts: h1, rate: 0.1}]      | faults.0.rate: unknown key
            faults: [{at: 1s, do: port-down}]                          | names nothing to act on
            faults: [{at: 1s, do: port-down, links: "leaf0:9"}]        | leaf0:9 has no cable
            faults: [{at: 1s, do: port-down, hosts: h1, times: 2}]     | needs 'every'
            faults: [{at: 1s, do: drop, hosts: h1, packets: cm.reg}]   | did you mean 'cm.req'?
            faults: [{at: 10s, do: crash, hosts: h1}]                  | the run ends at 10s, before this fault
            faults: {at: 1s, do: crash, hosts: h1}                     | expected a list
            expect: {connection.up: 1}                                 | unknown metric; did you mean 'connections.up'?
            expect: {apps.client.ops: 1}                               | unknown metric
            expect: {cm.req: about 5}                                  | is not a number
            faults: [{do: reorder, hosts: h1, rate: 0.1}]              | 'by' is missing
            machines: [{device: rxd}]                                  | did you mean 'rxe'?
            apps: [{app: send-bw, hosts: h1, to: h2, bytes: 1MB, iters: 5}] | give either 'bytes' or 'iters'
            apps: [{app: read-bw, hosts: h1, to: h2, qp: {mtu: 1024}}] | it is for apps with 'connect: manual'
            apps: [{app: rc-pingpong, hosts: h1, to: h2, qp: {gid_index: 1}}] | from 0 to 0
            apps: [{app: ud-pingpong, hosts: h1, to: h2, size: 8KiB}]  | must be at most 4096 bytes
            sm: [{hosts: "h[0-1]"}, {hosts: h1}]                       | h1 already runs a subnet manager
            sm: opensm                                                 | unknown value 'opensm'
            sm: {routing: file}                                        | 'tables' is missing
            sm: {sl2vl: [0, 9]}                                        | the fabric has lanes 0 to 7
            sm: {partitions: [{pkey: 0x8001}, {pkey: 1}]}              | listed twice
            groups: {boss: master-sm}                                  | cannot stand in 'sm' or in a group
            faults: [{do: sm-restart, hosts: h3, for: 1s}]             | h3 runs no subnet manager
            faults: [{do: sm-restart, for: 1s, set: {routing: dor}}]   | faults.0.set.routing: unknown value 'dor'
            faults: [{do: restart, hosts: h3, for: 1s, set: {backlog: 1}}] | changes no app
            faults: [{do: switch-down, switches: master-sm}]           | no subnet manager runs on a node of this kind
            faults: [{do: split, hosts: all}]                          | no cable leads from this side
            faults: [{do: port-down, hosts: h1, direction: in}]        | faults.0.direction: unknown key
            """)
    void aMistakeIsNamedWithItsLine(String line, String cause) throws IOException {
        Path file = write(HEAD + line);
        assertThatThrownBy(() -> ScenarioFile.load(file, List.of()))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(file + ":3: ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            h[1-3,7],h5          | h1 h2 h3 h7 h5
            [h3, h1, h3]         | h3 h1
            h1?                  | h10 h11 h12 h13 h14 h15
            index:14-15          | h14 h15
            under:leaf3          | h6 h7
            pair                 | h8 h9
            0x0002c90300000020   | h1
            0x0002c90300000021   | h1
            """)
    void selectors(String selector, String hosts) throws IOException {
        ScenarioFile file = load(HEAD + "groups:\n  pair: h[8-9]\nfaults:\n  - do: crash\n    hosts: " + selector);
        assertThat(file.scenario().faults().get(0).targets())
                .map(target -> file.scenario().topology().node(target.node()).name())
                .containsExactly(hosts.split(" ", -1));
    }

    @Test
    void overridesNameItemsByNameOrPosition() throws IOException {
        Path file = write(
                HEAD
                        + "apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]\nfaults: [{at: 1s, do: crash, hosts: h1}]");
        ScenarioFile changed = ScenarioFile.load(
                file,
                List.of(
                        "apps.client.start=2s",
                        "apps.0.hosts=h[3-5]",
                        "faults.0.for=3s",
                        "expect.connections.up=>= 1",
                        "sm.hosts=h4"));
        Scenario scenario = changed.scenario();
        assertThat(scenario.apps().get(1).start()).isEqualTo(2 * SECOND);
        assertThat(scenario.apps().get(0).programs()).containsOnlyKeys(3, 4, 5);
        assertThat(scenario.faults().get(0).length()).isEqualTo(3 * SECOND);
        assertThat(scenario.managers().get(0).node()).isEqualTo(4);
        assertThat(changed.expectations())
                .containsExactly(new Expectation("connections.up", Expectation.Comparison.AT_LEAST, BigDecimal.ONE));
        assertThat(ScenarioFile.of(changed.text()).text())
                .as("the resolved text reads back as itself")
                .isEqualTo(changed.text());
        assertThatThrownBy(() -> ScenarioFile.load(file, List.of("apps.clint.start=2s")))
                .hasMessageStartingWith("--set apps.clint.start=2s: ")
                .hasMessageContaining("did you mean 'client'?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkCrLfAndNoBreakSpacesChangeNothing(String charset) throws IOException {
        ScenarioText plain = load(HEAD).text();
        Path file = Files.write(
                dir.resolve("saved.yaml"),
                ("\uFEFF" + HEAD.replace("\n", "\r\n").replace(' ', '\u00a0')).getBytes(Charset.forName(charset)));
        assertThat(ScenarioFile.load(file, List.of()).text()).isEqualTo(plain);
    }

    @Test
    void anOverriddenDurationMayLeaveFaultsOutAndTheResolvedTextStillLoads() throws IOException {
        ScenarioFile cut = ScenarioFile.load(
                write(HEAD + "faults: [{at: 8s, do: crash, hosts: h1}, {at: 1s, do: crash, hosts: h2}]"),
                List.of("duration=5s"));
        assertThat(cut.warnings()).singleElement().asString().contains(":3: faults.0.at");
        assertThat(ScenarioFile.of(cut.text()).scenario().faults())
                .map(Fault::times)
                .containsExactly(0, 1);
    }

    @Test
    void anchorsAndMergeKeysAreExpanded() throws IOException {
        Scenario scenario = load(HEAD
                        + "faults:\n  - &flap {at: 1s, do: port-down, hosts: h1, for: 2s}\n  - {<<: *flap, at: 5s}")
                .scenario();
        assertThat(scenario.faults()).map(fault -> fault.at() + fault.length()).containsExactly(3 * SECOND, 7 * SECOND);
    }

    @Test
    void aTimeoutBelowTheRoundTripGetsAWarningThatNamesIt() throws IOException {
        String apps = "apps: [{app: client, hosts: h1, to: h2, qp: {timeout: 8}}]";
        assertThat(load(HEAD + apps).warnings()).isEmpty();
        assertThat(load("duration: 1s\nfabric: {topology: 'star:3', timing: coarse}\n" + apps)
                        .warnings())
                .singleElement()
                .asString()
                .contains(":3: apps.0.qp.timeout", "fabric.timing");
    }

    @Test
    void keysOfTheOtherLinkLayerGetAWarning() throws IOException {
        String fabric = "duration: 1s\nfabric: {topology: 'star:3', ip: ipv6, link_layer: %s}\nsm: {hosts: h1}";
        assertThat(load(fabric.formatted("infiniband")).warnings())
                .singleElement()
                .asString()
                .contains(":2: fabric.ip: has no effect");
        assertThat(load(fabric.formatted("roce")).warnings())
                .singleElement()
                .asString()
                .contains(":3: sm: has no effect");
    }

    @Test
    void aTopologyFileIsFoundBesideTheScenarioAndKeptWithIt() throws IOException {
        Files.writeString(dir.resolve("pair.net"), "Switch 2 \"sw\"\n[1] \"a\"[1]\nCa 1 \"a\"\n");
        ScenarioFile file = load("duration: 1s\nfabric: {topology: pair.net}");
        assertThat(ScenarioFile.of(file.text()).scenario().topology().nodes())
                .map(Topology.NodeSpec::name)
                .containsExactly("sw", "a");
        assertThatThrownBy(() -> load("duration: 1s\nfabric: {topology: gone.net}"))
                .hasMessageContaining(":2: fabric.topology")
                .hasMessageContaining("gone.net: no such file");
    }

    private ScenarioFile load(String text) throws IOException {
        return ScenarioFile.load(write(text), List.of());
    }

    private Path write(String text) throws IOException {
        return Files.writeString(dir.resolve("test.yaml"), text);
    }

    @Test
    void allOfAFilesErrorsAreReportedAtOnceAndNoneThatOnlyFollowsFromAnother() throws IOException {
        Path file = write("""
        duration: 10
        fabric: {topology: 'fat-tree:4', mtu: 1000, timming: coarse}
        groups: {servers: "h[1-99]"}
        apps:
          - {app: server, hots: servers, backlog: 0}
          - {app: clint, hosts: h2, to: servers}
          - {app: client, name: other, hosts: h3, to: nobody, fanout: 3, heartbeat: 5, qp: {timeout: 99}}
        faults:
          - {at: 1s, do: restart, hosts: servers, every: often, times: 2, for: 1s, for: 2s}
          - {at: 1s, do: loss, hosts: h1}
        expect: {apps.client.ops: 1, connection.up: 1}
        """);

        assertThatThrownBy(() -> ScenarioFile.load(file, List.of("apps.9.start=1s")))
                .satisfies(
                        error -> assertThat(error.getMessage()
                                        .replace(file.toString(), "")
                                        .lines())
                                .map(line -> line.replaceFirst("^(.*?: [^:]*).*", "$1"))
                                .containsExactlyInAnyOrder(
                                        ":1: duration",
                                        ":2: fabric.mtu",
                                        ":2: fabric.timming",
                                        ":3: groups.servers",
                                        ":5: apps.0.hots",
                                        ":5: apps.0.backlog",
                                        ":6: apps.1.app",
                                        ":7: apps.2.to",
                                        ":7: apps.2.heartbeat",
                                        ":7: apps.2.qp.timeout",
                                        ":9: faults.0.for",
                                        ":9: faults.0.every",
                                        ":10: faults.1",
                                        ":11: expect.connection.up",
                                        "--set apps.9.start=1s: apps has no item '9' among its 3, which count from 0; expected one of"));
    }

    @Test
    void aBadTopologyHidesNoOtherErrorAndMakesNone() throws IOException {
        Path file = write(
                "duration: 1s\nfabric: {topology: 'fat-tree:3'}\napps: [{app: client, hosts: 'h[5-9]', to: h20, start: 1}]");

        assertThatThrownBy(() -> ScenarioFile.load(file, List.of()))
                .satisfies(error -> assertThat(error.getMessage().lines())
                        .satisfiesExactly(
                                first -> assertThat(first).contains(":2: fabric.topology"),
                                second -> assertThat(second).contains(":3: apps.0.start")));
    }

    @Test
    void aLoneMistakeGivesOneLine() throws IOException {
        for (String text :
                List.of("", "duration: 1s", "fabric: {topology: 'star:2'}", "duration: 1s\nfabric: star:2", "[1, 2]")) {
            Path file = write(text);
            assertThatThrownBy(() -> ScenarioFile.load(file, List.of()))
                    .as(text)
                    .isInstanceOf(BadInputException.class)
                    .satisfies(error -> assertThat(error.getMessage().lines()).hasSize(text.isEmpty() ? 2 : 1));
        }
    }

    @Test
    void jsonAndOtherSpellingsGiveTheSameScenario() throws IOException {
        Scenario clean =
                load("duration: 500ms\nfabric: {topology: 'star:2', rate: 100Gbps, mtu: 4096, timing: {host: 250us}, start: cold}")
                        .scenario();
        Scenario typed =
                load("{\n\t\"duration\": \"0.5 s\",\n\t\"fabric\": {\n\t\t\"topology\": \"Star:2\", \"rate\": \"100G\", \"mtu\": \"4KiB\", \"timing\": {\"host\": \"250µs\"}, \"start\": \"Cold\"}\n}")
                        .scenario();

        assertThat(typed.fabric()).usingRecursiveComparison().isEqualTo(clean.fabric());
        assertThat(typed.duration()).isEqualTo(clean.duration());
        assertThat(typed.cold()).isTrue();
    }

    @Test
    void whatIsBeyondALimitIsRefusedWithIt() {
        String laughs = "a0: &a0 [x, x]\n"
                + IntStream.range(1, 30)
                        .mapToObj(n -> "a%s: &a%<s [*a%s, *a%<s]\n".formatted(n, n - 1))
                        .collect(Collectors.joining());
        Map.of(
                        HEAD + "#".repeat(4 << 20),
                        "3 million characters",
                        HEAD + "groups: " + "[".repeat(5000) + "]".repeat(5000),
                        "nested more than 32 deep",
                        laughs,
                        "1000000 values",
                        "duration: 21d\nfabric: {topology: 'star:2'}",
                        "20 days",
                        "duration: 1s\nfabric: {topology: 'torus:40x40x40'}",
                        "49151",
                        HEAD + "faults: [{do: crash, hosts: h1, every: 1ns}]",
                        "the limit is 100000",
                        "duration: 1s\nfabric: {topology: 'fat-tree:24'}\napps: [{app: client, hosts: all, to: h1, connections: 20000}]",
                        "the limit is 50000000")
                .forEach((text, limit) -> assertThatThrownBy(() -> load(text))
                        .isInstanceOf(BadInputException.class)
                        .hasMessageContaining(limit));
    }

    @Test
    void aLaterEntryOfMachinesOrSmKeepsWhatItDoesNotGive() throws IOException {
        Scenario scenario = load(HEAD + """
            machines:
              - {device: rxe, quirks: {no_sqe: false}, ipoib: {mode: connected}}
              - {hosts: h1, quirks: {reuses_qpns: true}, ipoib: {recv_queue_size: 16}}
            sm: [{hosts: h2, priority: 3, lmc: 1, smp_retries: 5}, {hosts: h3, smp_retries: 0}]
            """).scenario();
        Machine changed = scenario.machines().apply(1);
        assertThat(List.of(Quirk.TIMER_TICK, Quirk.NO_SQE, Quirk.REUSES_QPNS))
                .map(changed.quirks()::has)
                .containsExactly(true, false, true);
        assertThat(changed.ipoib()).isEqualTo(new IpoibSettings(IpoibSettings.Mode.CONNECTED, 16, 512 * SECOND));
        assertThat(scenario.machines().apply(2).quirks().has(Quirk.REUSES_QPNS)).isFalse();
        assertThat(scenario.managers())
                .map(manager -> List.of(
                        manager.node(),
                        manager.priority(),
                        manager.ports().lmc(),
                        manager.timers().smpRetries()))
                .containsExactly(List.of(2, 3, 1, 5), List.of(3, 0, 1, 0));
    }

    @Test
    void aSetMayGiveAnAppItsOwnValueBack() throws IOException {
        Scenario scenario = load(HEAD
                        + "apps: [{app: server, hosts: h1, backlog: 4}]\nfaults: [{do: restart, hosts: h1, for: 0s, set: {backlog: 4}}]")
                .scenario();
        assertThat(scenario.faults().get(0).changes().apps()).containsOnlyKeys(0);
    }

    @Test
    void aValueThatHasNoEffectOnThisLinkLayerIsNotChecked() throws IOException {
        assertThat(load("duration: 1s\nfabric: {topology: 'star:2', link_layer: roce}\nsm: {hosts: nobody, lmc: 9}")
                        .warnings())
                .hasSize(1);
        assertThat(load("duration: 1s\nfabric: {topology: 'star:2', ip: ipv5}").warnings())
                .hasSize(1);
    }

    @Test
    void otherSpellingsGiveEqualRecords() throws IOException {
        assertThat(load(HEAD + "apps: [{app: Write_BW, hosts: [h1], to: h2, size: 65536, qp: {}}]")
                        .spec())
                .isEqualTo(load(HEAD + "apps: [{to: h2, hosts: h1, app: write-bw}]")
                        .spec());
    }
}
