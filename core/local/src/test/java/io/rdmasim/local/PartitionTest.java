package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.wire.PortCounter;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions and further LIDs, as the subnet manager sets them. */
class PartitionTest {
    private static final String PARTITIONS = "sm: {partitions: [{pkey: 0x8010, full: h1, limited: 'h[2-3]', sl: 2}]}\n";

    @ParameterizedTest
    @CsvSource({"up, h1, 1", "cold, h1, 1", "up, h3, 0", "cold, h4, 0"})
    void aLimitedMemberConnectsOnlyToAFullOne(String start, String server, int connections) {
        Rig rig = Rig.on(
                "topology: 'star:5', start: " + start,
                PARTITIONS
                        + "apps: [{app: server, hosts: %1$s}, {app: client, hosts: h2, to: %1$s, start: 100ms}]"
                                .formatted(server));
        rig.run(SECOND);
        assertThat(rig.count("connections.up")).isEqualTo(connections);
        assertThat(rig.count("cm.req")).isEqualTo(connections);
        assertThat(rig.rcSentBy("h2"))
                .hasSize(2 * connections)
                .allMatch(sent -> sent.packet().pkey == 0x0010 && sent.packet().serviceLevel == 2);
    }

    @Test
    void aHostGetsItsKeysBackAfterACrash() {
        Rig rig = Rig.star(PARTITIONS + "faults: [{at: 1s, do: crash, hosts: h1, for: 1s}]");
        rig.runUntil(2 * SECOND + MILLISECOND);
        Peer peer = new Peer(rig, "h1", QpType.UD);
        assertThat(List.of(peer.device.pkey(1, 0), peer.device.pkey(1, 1))).containsExactly(0xffff, 0);
        rig.run(SECOND);
        assertThat(List.of(peer.device.pkey(1, 0), peer.device.pkey(1, 1))).containsExactly(0x7fff, 0x8010);
        assertThat(peer.asyncEvents).contains(AsyncEvent.Type.PKEY_CHANGE);
    }

    @Test
    void aManagerWithoutPartitionsUndoesThoseOfTheOneBefore() {
        Rig rig = Rig.star(PARTITIONS + """
                apps: [{app: server, hosts: h3}, {app: client, hosts: h2, to: h3}]
                faults: [{at: 5s, do: sm-restart, for: 1s, set: {partitions: []}}]
                """);
        rig.runUntil(5 * SECOND);
        assertThat(rig.count("connections.up")).isZero();
        rig.runUntil(10 * SECOND);
        assertThat(rig.count("connections.up")).isEqualTo(1);
    }

    /** h2 sends; a key of 0 leaves its table as the manager wrote it. */
    @ParameterizedTest
    @CsvSource({
        "h1, 1, 0, '', 0",
        "h1, 0, 0, TRANSMIT_CONSTRAINT_ERRORS, 2",
        "h3, 1, 0, TRANSMIT_CONSTRAINT_ERRORS, 4",
        "h3, 1, 0x8010, RECEIVE_CONSTRAINT_ERRORS, 3"
    })
    void theSwitchEnforcesThem(String to, int index, int forged, String counter, int port) {
        Rig rig = Rig.star(PARTITIONS);
        if (forged != 0) {
            rig.node("h2").port(1).settings().setPkey(index, forged);
        }
        Peer a = new Peer(rig, "h2", QpType.RC);
        Peer b = new Peer(rig, to, QpType.RC);
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.PKEY_INDEX, index));
        a.post(a.write(1, b, 0, 10));
        rig.run(SECOND);
        assertThat(a.statuses()).containsExactly(counter.isEmpty() ? "1 SUCCESS" : "1 RETRY_EXC_ERR");
        assertThat(
                        counter.isEmpty()
                                ? rig.count("packets.dropped") + 7
                                : rig.node("leaf0").port(port).counter(PortCounter.valueOf(counter)))
                .isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"minhop", "updn", "ftree"})
    void eachLidOfAPortTakesAnotherRoute(String routing) {
        Rig rig = Rig.on(
                "topology: 'leaf-spine:leaves=2,spines=4,hosts=3', start: cold",
                "sm: {lmc: 2, routing: " + routing + "}");
        rig.run(SECOND);
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h4", QpType.RC);
        assertThat(b.device.port(1).lmc()).isEqualTo(2);
        assertThat(IntStream.range(0, 4).map(bits -> ((Switch) rig.node("leaf0")).portFor(b.lid + bits)))
                .containsExactlyInAnyOrder(4, 5, 6, 7);

        Peer.connect(a, b, (peer, step) -> {
            if (step.mask().contains(QpAttr.AV)) {
                step.path(AhAttributes.local(1, (peer == a ? b : a).lid + 3).withPathBits(3));
            }
        });
        a.post(a.write(1, b, 0, 10));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
        assertThat(rig.rcSentBy("h1").get(0).packet().slid).isEqualTo(a.lid + 3);
    }
}
