package io.rdmasim.runtime.rounds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.TallyCodec;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.LiveCommand;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.rounds.ShardLog.Entry;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rounds give one result however records are delayed or repeated, and whenever shards are killed. */
class RoundsTest {
    private static final int SCHEDULES = 1000;

    /** A holder makes a few hundred calls of the log, so about two are killed in a run. */
    private static final double KILL_RATE = 0.001;

    private static final String YAML = """
            duration: 200ms
            fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=1', link_layer: roce, timing: {host: 4ms, switch: 4ms}}
            apps:
              - {app: server, hosts: h0}
              - {app: client, hosts: h1, to: h0, connections: 2, heartbeat: 10ms}
            faults: [{at: 170ms, do: restart, hosts: h0, for: 10ms}]
            """;

    private final ScenarioFile file = ScenarioFile.of(new ScenarioText(YAML, null));
    private final ShardBuilder builder = new ShardBuilder(file.scenario(), Detail.notableOnly());

    /** The nodes are h0, h1, leaf0, leaf1 and spine0. Shards 1 and 2 exchange packets without the hub. */
    private final ShardMap map = new ShardMap(new int[] {1, 2, 2, 0, 0});

    @Test
    @Tag("slow")
    void everyScheduleGivesTheResultOfOneShard() throws IOException {
        ShardRunner alone = alone(file);
        String digest = alone.tally(alone.now()).digest();
        List<Observation> events = alone.drainObservations();
        int kills = 0;
        int duplicates = 0;
        int compared = 0;

        for (int seed = 0; seed < SCHEDULES; seed++) {
            MemoryCluster cluster = new MemoryCluster(file, map, builder, seed, KILL_RATE);
            cluster.run(() -> {});

            assertThat(digestOf(cluster)).as("seed %d", seed).isEqualTo(digest);
            assertThat(eventsOf(cluster)).as("seed %d", seed).isEqualTo(events);
            kills += cluster.kills;
            duplicates += cluster.duplicates;
            compared += cluster.compared;
        }

        assertThat(alone.tally(alone.now()).sums())
                .containsEntry("connections.established", 2L)
                .containsEntry("connections.lost", 2L);
        assertThat(List.of(kills, duplicates, compared)).allMatch(count -> count > SCHEDULES);
    }

    /** h0 shares its shard with one client and not with the other, and their TCP is faster than any cable. */
    @Test
    void theManagementNetworkCrossesBetweenSpokesAndIsRecordedWithinThem() throws IOException {
        ScenarioFile manual = ScenarioFile.of(new ScenarioText("""
                duration: 100ms
                fabric: {topology: 'star:4', link_layer: roce, timing: {host: 4ms}, management_latency: 300us}
                apps: [{app: rc-pingpong, hosts: 'h[1-3]', to: h0, iters: 2, rx_depth: 2}]
                faults: [{at: 500us, do: crash, hosts: h2, for: 1ms}]
                """, null));
        ShardRunner alone = alone(manual);
        ShardBuilder shards = new ShardBuilder(manual.scenario(), Detail.notableOnly());
        for (int seed = 0; seed < 50; seed++) {
            MemoryCluster cluster =
                    new MemoryCluster(manual, new ShardMap(new int[] {1, 1, 2, 2, 0}), shards, seed, KILL_RATE);
            cluster.run(() -> {});
            assertThat(digestOf(cluster))
                    .as("seed %d", seed)
                    .isEqualTo(alone.tally(alone.now()).digest());
            assertThat(cluster.messages(Partition.inbox(1)).stream()
                            .map(message -> message.key().getSource()))
                    .contains(0, 1, 2);
        }
    }

    /** In a torus every switch has hosts, so the hub holds no node. */
    @ParameterizedTest
    @CsvSource({"'leaf-spine:leaves=8,spines=2,hosts=1', infiniband, 2", "'torus:4x2,hosts=1', roce, 1"})
    void regionsRunAtTheSameTimeAndGiveTheResultOfOneShard(String topology, String linkLayer, int firstOfHosts)
            throws IOException {
        ScenarioFile cut = ScenarioFile.of(new ScenarioText("""
        duration: 60ms
        fabric: {topology: '%s', link_layer: %s, timing: distributed}
        apps: [{app: rping, hosts: 'h[1-7]', to: h0, count: 3}]
        faults: [{at: 20ms, do: restart, hosts: h3, for: 1ms}]
        """.formatted(topology, linkLayer), null));
        Topology nodes = cut.scenario().topology();
        // Each host has a leaf of its own, which goes with it. The spines are in shards 0 and 1.
        ShardMap regions = new ShardMap(nodes.nodes().stream()
                .mapToInt(node -> (node.name().startsWith("spine") ? 0 : firstOfHosts) + node.id() % 2)
                .toArray());
        ShardBuilder shards = new ShardBuilder(cut.scenario(), Detail.notableOnly());
        ShardRunner alone = alone(cut);
        for (int seed = 0; seed < 10; seed++) {
            MemoryCluster cluster = new MemoryCluster(cut, regions, shards, seed, KILL_RATE);
            cluster.run(() -> {});

            assertThat(digestOf(cluster))
                    .as("seed %d", seed)
                    .isEqualTo(alone.tally(alone.now()).digest());
            assertThat(horizonsByRound(cluster, regions.count()).values())
                    .isNotEmpty()
                    .allMatch(horizons -> horizons.size() == 1);
            assertThat(cluster.cpu.criticalPathSeconds())
                    .isGreaterThanOrEqualTo(cluster.cpu.secondsOf(2))
                    .isLessThan(cluster.cpu.seconds());
        }
    }

    @Test
    void turnsThatFollowEachOtherAreAllOnTheCriticalPath() {
        MemoryCluster cluster = new MemoryCluster(file, new ShardMap(new int[] {1, 1, 0, 0, 0}), builder, 1, 0);
        cluster.run(() -> {});

        assertThat(cluster.cpu.criticalPathSeconds()).isPositive().isEqualTo(cluster.cpu.seconds());
    }

    @Test
    void aLiveFaultTakesEffectAtOneTimeThroughEveryTakeover() throws IOException {
        for (int seed = 0; seed < 50; seed++) {
            MemoryCluster cluster = new MemoryCluster(file, map, builder, seed, 2 * KILL_RATE);
            commandAfter(cluster, seed, LiveCommand.newBuilder().setFault("{do: crash, hosts: h1}"));

            ShardRunner amended =
                    alone(file.withFaults(List.of(onlyAmendment(cluster).getFault())));
            assertThat(digestOf(cluster))
                    .as("seed %d", seed)
                    .isEqualTo(amended.tally(amended.now()).digest());
        }
    }

    /** The stop leaves a job unfinished, which the last instant must record as it does in a run of that length. */
    @Test
    void aRunThatIsStoppedEndsAsAShorterOneDoes() throws IOException {
        String yaml = """
        duration: %s
        fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=1', link_layer: roce, timing: {host: 4ms, switch: 4ms}}
        apps: [{app: rping, hosts: h1, to: h0, count: 1000}]
        """;
        ScenarioFile whole = ScenarioFile.of(new ScenarioText(yaml.formatted("2s"), null));
        ShardBuilder shards = new ShardBuilder(whole.scenario(), Detail.notableOnly());
        for (int seed = 0; seed < 20; seed++) {
            MemoryCluster cluster = new MemoryCluster(whole, map, shards, seed, KILL_RATE);
            commandAfter(cluster, 5 + seed, LiveCommand.newBuilder().setStop(true));

            ShardRunner shorter = alone(ScenarioFile.of(new ScenarioText(
                    yaml.formatted(Units.formatTime(onlyAmendment(cluster).getEnd())), null)));
            assertThat(eventsOf(cluster))
                    .as("seed %d", seed)
                    .hasAtLeastOneElementOfType(WaitEvent.Work.class)
                    .isEqualTo(shorter.drainObservations());
            assertThat(digestOf(cluster))
                    .as("seed %d", seed)
                    .isEqualTo(shorter.tally(shorter.now()).digest());
        }
    }

    /** No shard reads the events, so only the new holder itself can notice. */
    @Test
    void aShardThatIsTakenOverStopsAtARecordThatItWouldNotHaveWritten() {
        MemoryCluster cluster = new MemoryCluster(file, map, builder, 1, 0);
        cluster.run(() -> {});
        List<Entry> events = cluster.stored(Partition.events(1));
        int altered = IntStream.range(0, events.size())
                .filter(at -> events.get(at).key().getSequence() == 3)
                .findFirst()
                .orElseThrow();
        events.set(altered, new Entry(events.get(altered).key(), ByteString.copyFromUtf8("other")));

        assertThatThrownBy(() -> cluster.run(() -> {}))
                .isInstanceOf(DamagedLogException.class)
                .hasMessageContaining("EVENTS-1 has two versions of record 3 from shard 1");
    }

    @Test
    void aShardThatIsTakenOverWritesNothingThatIsStoredAlready() {
        MemoryCluster cluster = new MemoryCluster(file, map, builder, 1, 0);
        cluster.run(() -> {});
        int records = cluster.stored(Partition.inbox(Parties.HUB)).size();

        cluster.run(() -> {});

        assertThat(cluster.stored(Partition.inbox(Parties.HUB))).hasSize(records);
    }

    /** Runs a cluster, and sends it a live command once the hub's inbox holds this many records. */
    private static void commandAfter(MemoryCluster cluster, int records, LiveCommand.Builder command) {
        List<Entry> inbox = cluster.stored(Partition.inbox(Parties.HUB));
        cluster.run(() -> {
            if (inbox.size() >= records
                    && inbox.stream().noneMatch(record -> record.key().getSource() == Parties.REMOTE)) {
                inbox.add(new Entry(
                        RecordKey.newBuilder().setSource(Parties.REMOTE).build(),
                        command.setId("1").build().toByteString()));
            }
        });
    }

    /** The different horizons that the spokes were granted in each round. */
    private static Map<Long, Set<Long>> horizonsByRound(MemoryCluster cluster, int shards) throws IOException {
        Map<Long, Set<Long>> horizons = new TreeMap<>();
        for (int spoke = 1; spoke < shards; spoke++) {
            for (Entry message : cluster.messages(Partition.inbox(spoke))) {
                if (message.key().getSource() == Parties.HUB) {
                    horizons.computeIfAbsent(message.key().getRound(), unused -> new TreeSet<>())
                            .add(RoundMessage.parseFrom(message.value())
                                    .getGrant()
                                    .getHorizon());
                }
            }
        }
        return horizons;
    }

    private static Amendment onlyAmendment(MemoryCluster cluster) throws IOException {
        List<Entry> amendments = cluster.messages(Partition.CONTROL).stream()
                .filter(message -> message.key().getDestination() == Parties.AMENDMENTS)
                .toList();
        assertThat(amendments).hasSize(1);
        return Amendment.parseFrom(amendments.get(0).value());
    }

    private static ShardRunner alone(ScenarioFile file) {
        ShardRunner runner = new ShardRunner(file.scenario(), Detail.notableOnly(), node -> true);
        runner.runUntil(file.scenario().duration());
        return runner;
    }

    private static String digestOf(MemoryCluster cluster) throws IOException {
        Tally total = new Tally();
        for (Entry message : cluster.messages(Partition.CONTROL)) {
            if (message.key().getDestination() == Parties.RUNNER) {
                total.merge(TallyCodec.decode(TallyRecord.parseFrom(message.value()), cluster.nodes()));
            }
        }
        return total.digest();
    }

    private List<Observation> eventsOf(MemoryCluster cluster) throws IOException {
        List<Observation> events = new ArrayList<>();
        for (int shard = 0; shard < map.count(); shard++) {
            for (Entry batch : cluster.messages(Partition.events(shard))) {
                events.addAll(ObservationCodec.decode(ObservationBatch.parseFrom(batch.value()), cluster.nodes()));
            }
        }
        events.sort(Observation.TIMELINE);
        return events;
    }
}
