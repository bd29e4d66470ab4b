package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.analysis.explain.TraceExplainer;
import io.rdmasim.formats.KernelTrace;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.IcmTracepoint;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.rig.TraceLines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelTraceTest {
    private static final Path RECORDINGS =
            Path.of(System.getProperty("rdmasim.checkout"), "core/sim/src/test/resources/linux");

    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource({
        "a-connect,             ''",
        "a-rping,               ''",
        "c-no-listener,         no-listener",
        "c-no-arp,              no-arp-answer",
        "c-silent-peer,         no-answer",
        "c-reject,              peer-rejected closed-by-app",
        "a-slow-accept-mra,     slow-accept",
        "d-abandon-after-event, peer-withdrew no-answer",
        "e-stale,               stale-connection peer-rejected closed-by-app"
    })
    void aRecordingShowsWhatItWasMadeToShow(String name, String roots) {
        Path trace = RECORDINGS.resolve(name + ".trace");
        assertThat(TraceExplainer.explain(KernelTrace.read(trace)).groups().stream()
                        .map(group -> group.root().kind())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(roots);
    }

    @Test
    void ftracesOwnFormIsReadWhateverTheUptime() throws IOException {
        Path file = Files.writeString(dir.resolve("trace"), """
                # tracer: nop\r
                   kworker/u8:1-99  [001] .... 31536000.000010: icm_send_req: local_id=7 remote_id=0 state=IDLE lap_state=LAP_UNINIT\r
                   nvme-100  [002] d... 31536000.000025: icm_send_rej: local_id=7 remote_id=0 state=IDLE reason=REJ_TIMEOUT\r
                """);
        assertThat(Shipped.report(TraceExplainer.explain(KernelTrace.read(file))))
                .contains("abandoned", "15 us after its REQ");
    }

    @Test
    void anotherFileIsRefused() throws IOException {
        Path file = Files.writeString(dir.resolve("notes.txt"), "hello\n");
        assertThatThrownBy(() -> KernelTrace.read(file))
                .hasMessageContaining("notes.txt: is neither an exported run nor a kernel trace");
    }

    /** The model's tests compare {@link TraceLines} with the recordings, so what users are shown must be the same. */
    @Test
    void tracepointsArePrintedAsTheModelsTestsPrintThem() {
        Rig rig = Shipped.traced("incidents/nvmeof-einval");
        List<Event> tracepoints =
                rig.events().filter(IcmTracepoint.class::isInstance).toList();

        assertThat(tracepoints)
                .isNotEmpty()
                .map(new EventText(rig.topology())::traceLine)
                .containsExactlyElementsOf(
                        tracepoints.stream().map(TraceLines::of).toList());
    }
}
