package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.WcStatus;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.PacketKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An event gives every node by its name. */
class EventNamesTest {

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
        text.learn(new FabricEvent.LidAssigned(10, h1, 1, 8, 1));
        assertThat(text.fields(drop(20, h2, 9, 77)))
                .containsAllEntriesOf(Map.of("from", "h1", "from_lid", 9L, "to", "lid:77", "to_lid", 77L));
        text.learn(new FabricEvent.LidAssigned(30, h1, 1, 0, 0));
        assertThat(text.fields(drop(40, h2, 0, 8)))
                .containsAllEntriesOf(Map.of("from", "unknown", "to", "h1", "to_lid", 8L))
                .doesNotContainKey("from_lid");
        text.learn(new FabricEvent.LidAssigned(50, h2, 1, 8, 0));
        assertThat(text.fields(drop(60, 0, 0, 8))).containsEntry("to", "h2");
        assertThat(text.fields(error(60, 0, 8, 20))).containsEntry("peer", "h1");
        assertThat(text.fields(error(60, 0, 8, 55))).containsEntry("peer", "h2");
    }

    @Test
    void aPrintedLineBreakDoesNotSplitAnEvent() {
        Event print = new AppEvent.Print(0, 0, 0, "one\ntwo\u001b");
        assertThat(new EventText(TopologySpec.generate("star:2")).plain(print)).endsWith("text=one\\u000atwo\\u001b");
    }

    private static Event drop(long time, int node, int from, int to) {
        return new PacketEvent.Dropped(
                time, node, 1, DropReason.NO_ROUTE, new PacketEvent.Headers(PacketKind.RC_SEND, from, to, 0, 0, 0), -1);
    }

    private static Event error(long time, int node, int peer, long since) {
        return new VerbsEvent.CompletionError(
                time, node, WcStatus.RETRY_EXC_ERR, 0, new Side(peer, 0, 0, 0, 0, since, 0));
    }
}
