package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.rig.Rig;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Traffic classes, PFC for each priority, pause storms, the watchdog, and links with a small MTU. */
class PrioritiesTest {
    private static final String STAR = "duration: 100ms\nfabric: {topology: 'star:5', link_layer: roce%s}\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "write-bw, iters: 2",
                "read-bw, iters: 2, connect: manual",
                "ud-pingpong, iters: 2",
                "rstream, size: 64, transfers: 2, iters: 1",
                "nvmeof-host"
            })
    void bothSidesSendInTheClassThatTheAppAsksFor(String app) {
        FileRig rig = new FileRig(STAR.formatted("")
                + "apps: [{app: nvmeof-target, hosts: h1}, {app: %s, hosts: h2, to: h1, start: 1ms, qp: {traffic_class: 106}}]"
                        .formatted(app));
        rig.finish();
        assertThat(rig.sent().stream().filter(sent -> !sent.packet().isMad()).map(Rig.Sent::host))
                .contains("h1", "h2");
        assertThat(rig.sent()).allMatch(sent -> sent.packet().route().trafficClass() == 106);
    }

    @Test
    void aStormStopsOnlyItsOwnPriorities() {
        String scenario = STAR.formatted("") + """
                apps:
                  - {app: write-bw, name: paused, hosts: h1, to: h0, qp: {traffic_class: 106}}
                  - {app: write-bw, name: free, hosts: h1, to: h0, port: 2, start: 5ms, qp: {traffic_class: 128}}
                faults: [{do: pause-storm, hosts: h0, priorities: 3, at: 600us}]
                """;
        assertThat(metrics(scenario))
                .containsEntry("apps.paused.unfinished", 1L)
                .containsEntry("apps.free.verified_bytes", 2_000_000L)
                .containsEntry("packets.dropped", 0L);
        assertThat(metrics(scenario, "faults.0.for=20ms"))
                .containsEntry("apps.paused.verified_bytes", 2_000_000L)
                .containsEntry("packets.dropped", 0L);
    }

    @Test
    void prioritiesShareALinkByBytesHoweverManySendersTheyHave() {
        Map<String, Number> metrics = metrics(STAR.formatted("") + """
                apps:
                  - {app: write-bw, name: many, hosts: 'h[1-3]', to: h0, bytes: 10MB}
                  - {app: write-bw, name: one, hosts: h4, to: h0, port: 2, start: 1ms, bytes: 5MB, connect: manual, qp: {traffic_class: 32, mtu: 1024}}
                """);
        assertThat(metrics.get("apps.one.bytes_per_s").doubleValue() * 8e-9).isBetween(44.0, 50.0);
    }

    @Test
    void aStormingSwitchLetsNothingThroughWhenItsOwnBufferDrains() {
        assertThat(metrics(STAR.formatted("") + """
                apps: [{app: write-bw, name: stormed, hosts: h1, to: h0, bytes: 20MB}, {app: write-bw, hosts: 'h[2-4]', to: h0, port: 2, bytes: 20MB}]
                faults: [{at: 1ms, do: pause-storm, links: 'leaf0:2'}]
                """).get("apps.stormed.bytes").longValue())
                .isBetween(1L, 5_000_000L);
    }

    @Test
    void aQueueWorksAgainWhenTheStormThatItsWatchdogGaveUpOnHasEnded() {
        assertThat(metrics(STAR.formatted(", pfc_watchdog: 5ms") + """
                apps: [{app: write-bw, hosts: h1, to: h0, bytes: 10MB, qp: {timeout: 11}}]
                faults: [{at: 1ms, for: 12ms, do: pause-storm, hosts: h0}]
                """))
                .containsEntry("pfc.watchdog_fired", 1L)
                .containsEntry("apps.write-bw.verified_bytes", 10_000_000L)
                .containsEntry("apps.write-bw.errors", 0L);
    }

    @Test
    void theWatchdogsDropsInACycleOfPausesAreTracedToTheCycle() {
        String apps = IntStream.range(0, 5)
                .mapToObj(host ->
                        "{app: write-bw, name: w%s, hosts: h%<s, to: h%s, bytes: 5MB, qp: {retry_cnt: 0, timeout: 12}}"
                                .formatted(host, (host + 2) % 5))
                .collect(Collectors.joining(", "));
        Explanation explanation = Shipped.explain(
                "duration: 100ms\nfabric: {topology: 'ring:5', link_layer: roce, pfc_watchdog: 5ms}\napps: [" + apps
                        + "]");
        assertThat(explanation.groups())
                .as(() -> Shipped.report(explanation))
                .singleElement()
                .satisfies(group -> {
                    assertThat(group.root().kind()).isEqualTo("pause-cycle");
                    assertThat(group.mechanisms()).contains("watchdog");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void aSmallMtuPassesSmallMessagesAndIsNamedAsTheCause(String layer) {
        ScenarioFile file = Shipped.parse("""
                duration: 100ms
                fabric: {topology: 'star:3', link_layer: %s}
                apps:
                  - {app: write-bw, name: small, hosts: h2, to: h1, size: 1500, iters: 10}
                  - {app: read-bw, name: large, hosts: h2, to: h1, port: 2, size: 1501, iters: 10, qp: {timeout: 10}}
                faults: [{do: mtu, hosts: h1, size: 1500}]
                """.formatted(layer));
        Explainer explainer = new Explainer(file.scenario().topology());
        assertThat(Shipped.run(file, explainer).metrics())
                .containsEntry("apps.small.verified_bytes", 15_000L)
                .containsEntry("apps.large.verified_bytes", 0L);
        assertThat(Shipped.report(explainer.explain(node -> true)))
                .contains("1 root cause", "from h1 to leaf0 passed no payload above 1,500 bytes");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            fabric.lossless_priorities=[3, 8] | '8' is not a whole number from 0 to 7
            fabric.ecn={min: 1MB} | above the 200000 of 'max'
            fabric.link_layer=infiniband | needs fabric.link_layer: roce
            machines=[{dcqcn: {rpg_time_reset: 0}}] | rpg_time_reset
            """)
    void impossibleSettingsAreRefused(String setting, String message) {
        assertThatThrownBy(() -> Shipped.parse(STAR.formatted("") + "faults: [{do: pause-storm, hosts: h0}]", setting))
                .hasMessageContaining(message);
    }

    private static Map<String, Number> metrics(String scenario, String... overrides) {
        return Shipped.run(Shipped.parse(scenario, overrides), event -> {}).metrics();
    }
}
