package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.Time;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.VerbsEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A scenario that names no device gets what real clusters have, on either link layer. */
class DeviceDefaultTest {
    private static final String CRASH = """
            duration: 300s
            fabric: {topology: "star:3", link_layer: %s}
            apps:
              - {app: server, hosts: h1}
              - {app: client, hosts: h2, to: h1, heartbeat: 1s, start: 100ms}
            faults:
              - {at: 5s, do: crash, hosts: h1, for: 5s}
            """;

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void aDeadPeerIsNoticedAfterEightTimeouts(String linkLayer) {
        Rig rig = new Rig(CRASH.formatted(linkLayer));
        RunResult result = rig.finish();

        assertThat(rig.events("h2", VerbsEvent.CompletionError.class))
                .singleElement()
                .satisfies(error -> {
                    assertThat(error.status()).isEqualTo(WcStatus.RETRY_EXC_ERR);
                    assertThat(Time.toSeconds(error.time())).isCloseTo(5.1 + 8 * 2.147, within(0.02));
                });
        assertThat(result.count("connections.lost")).isEqualTo(1);
        assertThat(result.count("connections.up")).isEqualTo(1);
    }

    @Test
    void aMessageOnRoceMayBeLongerThanSoftRoceAllows() {
        RunResult result = Rig.result("""
                duration: 1s
                fabric: {topology: "star:2", link_layer: roce}
                apps:
                  - {app: write-bw, hosts: h0, to: h1, size: 16MiB, iters: 2, reconnect: {attempts: 0}}
                """);

        assertThat(result.count("apps.write-bw.verified_bytes")).isEqualTo(32 << 20);
        assertThat(result.count("wc.LOC_LEN_ERR")).isZero();
    }
}
