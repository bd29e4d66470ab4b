package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.every;
import static io.rdmasim.sim.rig.Parts.hostLatency;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.Quirks;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AckTimeoutQuirkTest {

    private static final Keys ADAPTIVE = set(Quirk.ADAPTIVE_RETRANSMISSION, true);
    private static final Keys FLOOR = set(Quirks.QuirkKeys::minAckTimeout, 16);

    @ParameterizedTest
    @CsvSource({"8, 268", "16, 268", "17, 537"})
    void aTimeoutBelowTheFloorWaitsForTheFloor(int timeout, long wait) {
        assertThat(waitsOfALostRequest(timeout, machines(FLOOR))).containsExactly(wait, wait, wait);
    }

    @Test
    void noTimeoutStaysNoTimeout() {
        assertThat(waitsOfALostRequest(0, ON_ROCE, machines(FLOOR.and(ADAPTIVE))))
                .isEmpty();
    }

    @Test
    void adaptiveWaitsDoubleUpToTheTimeoutAndTakeThePlaceOfOne() {
        assertThat(waitsOfALostRequest(14, ON_ROCE, machines(ADAPTIVE)))
                .containsExactly(2L, 4L, 8L, 17L, 34L, 67L, 67L);
    }

    @Test
    void aShortTimeoutAndInfinibandAreNotAdaptive() {
        assertThat(waitsOfALostRequest(8, ON_ROCE, machines(ADAPTIVE))).containsExactly(1L, 1L, 1L);
        assertThat(waitsOfALostRequest(14, machines(ADAPTIVE))).containsExactly(67L, 67L, 67L);
    }

    /** As in linux-rdma/perftest#251, where a longer timeout changes nothing. */
    @ParameterizedTest
    @ValueSource(ints = {14, 18})
    void onALongPathEveryRequestIsSentFiveTimes(int timeout) {
        Rig rig = Rig.star(ON_ROCE, machines(ADAPTIVE), hostLatency(10 * MILLISECOND));
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.TIMEOUT, timeout));
        for (int request = 0; request < 2; request++) {
            rig.run(SECOND);
            a.post(a.read(request, b, 0, 8));
        }
        rig.run(SECOND);

        assertThat(a.statuses()).containsExactly("0 SUCCESS", "1 SUCCESS");
        assertThat(rig.rcSentBy("h1")).hasSize(10);
    }

    /** Returns the milliseconds from each try to the next, and from the last to the failure. Two retries are allowed. */
    private static List<Long> waitsOfALostRequest(int timeout, Part... parts) {
        Rig rig = Rig.star(all(parts), drop(every("rc")).on("h1"));
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        a.connect(b, 0, timeout, 2, 0);
        rig.run(MILLISECOND);
        a.send(1, 8);
        rig.run(3 * SECOND);
        assertThat(a.qp.query().get(QpAttr.TIMEOUT)).isEqualTo(timeout);
        return Rig.gapsMs(Stream.concat(
                        rig.rcSentBy("h1").stream().map(Rig.Sent::time),
                        rig.events("h1", VerbsEvent.CompletionError.class).stream()
                                .map(Event::time))
                .toList());
    }
}
