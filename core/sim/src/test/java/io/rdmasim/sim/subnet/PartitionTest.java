package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.partition;
import static io.rdmasim.sim.rig.Parts.partitions;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.start;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.ScenarioSpec;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.wire.PortCounter;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions and further LIDs, as the subnet manager sets them. */
class PartitionTest {
    private static final Part PARTITIONS = sm(partitions(partition(0x8010, 2, List.of("h1"), List.of("h2", "h3"))));

    @ParameterizedTest
    @CsvSource({"UP, h1, 1", "COLD, h1, 1", "UP, h3, 0", "COLD, h4, 0"})
    void aLimitedMemberConnectsOnlyToAFullOne(ScenarioSpec.Start start, String server, int connections) {
        Rig rig = Rig.on(
                star(5),
                start(start),
                PARTITIONS,
                server().on(server),
                client().on("h2").to(server).startingAt(100 * MILLISECOND));
        rig.run(SECOND);
        assertThat(rig.count("connections.up")).isEqualTo(connections);
        assertThat(rig.count("cm.req")).isEqualTo(connections);
        assertThat(rig.rcSentBy("h2"))
                .hasSize(2 * connections)
                .allMatch(sent -> sent.packet().pkey == 0x0010 && sent.packet().serviceLevel == 2);
    }

    @Test
    void aHostGetsItsKeysBackAfterACrash() {
        Rig rig = Rig.star(PARTITIONS, crash().on("h1").at(SECOND).lasting(SECOND));
        rig.runUntil(2 * SECOND + MILLISECOND);
        Peer peer = new Peer(rig, "h1", QpType.UD);
        assertThat(List.of(peer.device.pkey(1, 0), peer.device.pkey(1, 1))).containsExactly(0xffff, 0);
        rig.run(SECOND);
        assertThat(List.of(peer.device.pkey(1, 0), peer.device.pkey(1, 1))).containsExactly(0x7fff, 0x8010);
        assertThat(peer.asyncEvents).contains(AsyncEvent.Type.PKEY_CHANGE);
    }

    @Test
    void aManagerWithoutPartitionsUndoesThoseOfTheOneBefore() {
        Rig rig = Rig.star(
                PARTITIONS,
                server().on("h3"),
                client().on("h2").to("h3"),
                fault(SmRestartFault.class)
                        .on("h0")
                        .at(5 * SECOND)
                        .lasting(SECOND)
                        .changingManagers(partitions()));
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
    @ValueSource(strings = {"MINHOP", "UPDN", "FTREE"})
    void eachLidOfAPortTakesAnotherRoute(Routing.Engine routing) {
        Rig rig = Rig.on(leafSpine(2, 4, 3), COLD, sm(set(ManagerSpec::lmc, 2).and(ManagerSpec::routing, routing)));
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
