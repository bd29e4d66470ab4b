package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An event gives every node by its name. */
class EventNamesTest {
    private static final EventType LID =
            EventType.notable("port.lid", Field.number("port"), Field.number("lid"), Field.number("lmc"));
    private static final EventType DROP = EventType.notable("packet.drop", Field.address("from"), Field.address("to"));
    private static final EventType ERROR = EventType.notable("wc.error", Field.address("peer"), Field.time("since"));

    @TempDir
    Path dir;

    @Test
    void aFilterThatHidesWhoWasGivenALidDoesNotHideTheName() throws IOException {
        Path run = Cli.run(Cli.PAIR, dir.resolve("run"));
        int lid = rdmasim("events", run, "--json", "--node", "h2", "--type", "port.lid")
                .jsonLines()
                .get(0)
                .required("lid")
                .asInt();
        assertThat(rdmasim("events", run, "--json", "--node", "h1", "--from", "1s", "--type", "cm.rej")
                        .jsonLines())
                .isNotEmpty()
                .allMatch(event -> event.required("peer").asText().equals("h2")
                        && event.required("peer_lid").asInt() == lid);
        for (String form : new String[] {"--until=4s", "--kernel"}) {
            assertThat(rdmasim("events", run, form, "--type", "cm.rej")
                            .expect(0)
                            .out())
                    .contains("peer=h2 peer_lid=" + lid);
        }
    }

    @Test
    void aHostThatIsReplayedAloneStillNamesItsPeers() throws IOException {
        Path export = dir.resolve("run.rdmasim");
        rdmasim("export", Cli.run(Cli.PAIR, dir.resolve("run")), export).expect(0);
        Cli replay = rdmasim("replay", export, "--node", "h1", "--events", "--out", dir.resolve("h1"));
        Cli stopped = rdmasim("replay", export, "--node", "h1", "--until-event", "cm.rej");
        for (Cli printed : new Cli[] {replay, stopped, rdmasim("events", dir.resolve("h1"))}) {
            assertThat(printed.expect(0).out()).contains("peer=h2").doesNotContainPattern("(peer|from|to)=(lid:|\\d)");
        }
    }

    @Test
    void aLidStandsForWhoeverHadItAtTheTime() {
        Topology topology = TopologySpec.generate("star:3");
        int h1 = topology.hosts().get(1).id();
        int h2 = topology.hosts().get(2).id();
        EventText text = new EventText(topology);
        text.learn(event(10, h1, LID, 1, 8, 1));
        assertThat(text.fields(event(20, h2, DROP, 9, 77)))
                .isEqualTo(Map.of("from", "h1", "from_lid", 9L, "to", "lid:77", "to_lid", 77L));
        text.learn(event(30, h1, LID, 1, 0, 0));
        assertThat(text.fields(event(40, h2, DROP, 0, 8)))
                .isEqualTo(Map.of("from", "unknown", "to", "h1", "to_lid", 8L));
        text.learn(event(50, h2, LID, 1, 8, 0));
        assertThat(text.fields(event(60, 0, DROP, 0, 8))).containsEntry("to", "h2");
        assertThat(text.fields(event(60, 0, ERROR, 8, 20))).containsEntry("peer", "h1");
        assertThat(text.fields(event(60, 0, ERROR, 8, 55))).containsEntry("peer", "h2");
    }

    @Test
    void aPrintedLineBreakDoesNotSplitAnEvent() {
        Occurrence print = new Occurrence(0, 0, EventType.notable(Occurrence.PRINT), new long[0], "one\ntwo\u001b");
        assertThat(new EventText(TopologySpec.generate("star:2")).plain(print)).endsWith("text=one\\u000atwo\\u001b");
    }

    private static Occurrence event(long time, int node, EventType type, long... values) {
        return new Occurrence(time, node, type, values, "");
    }
}
