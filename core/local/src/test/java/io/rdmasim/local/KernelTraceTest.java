package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.run.EventText;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.IcmTracepoint;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.rig.TraceLines;
import java.util.List;
import org.junit.jupiter.api.Test;

class KernelTraceTest {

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
