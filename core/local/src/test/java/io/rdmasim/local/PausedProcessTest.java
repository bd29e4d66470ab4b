package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import org.junit.jupiter.api.Test;

/** A process that is frozen while it cleans up has leaked nothing. */
class PausedProcessTest {
    /** The pause comes after the REJ, while the queue pair is being destroyed and before the id is. */
    @Test
    void anIdThatItWasAboutToDestroyBreaksNoInvariant() {
        Rig rig = new Rig("""
            duration: 20s
            fabric: {topology: 'star:3'}
            machines: [{costs: {destroy_qp: 50ms}}]
            apps:
              - {app: server, hosts: h1, transport: rsocket, start: 10s}
              - {app: client, hosts: h2, to: h1, transport: rsocket}
            faults: [{at: 20ms, do: pause, hosts: h2}]
            """);
        RunResult result = rig.finish();
        assertThat(rig.cmExchange()).containsExactly("h2 REQ", "h1 REJ 8");
        assertThat(rig.resources("h2")).containsEntry("cm_id", 1);
        assertThat(result.count("invariants.ids_leaked")).isZero();
    }
}
