package io.rdmasim.runtime.rounds;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.SampleCodec;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.rounds.ShardLog.Entry;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The series are those of one shard, however records are delayed or repeated, and whenever shards are killed. */
class SeriesRoundsTest {
    private final ScenarioFile file = ScenarioFile.of(new ScenarioText("""
            duration: 400ms
            fabric: {topology: 'star:4', link_layer: roce, timing: {host: 4ms}}
            apps:
              - {app: server, hosts: h0}
              - {app: client, hosts: 'h[1-3]', to: h0, heartbeat: 5ms}
            faults: [{at: 170ms, do: pause, hosts: h0, for: 130ms}]
            """, null));
    private final ShardMap map = new ShardMap(new int[] {1, 1, 2, 2, 0});

    @Test
    void everyScheduleGivesTheSeriesOfOneShard() throws IOException {
        RunSeries alone = new RunSeries(file.scenario());
        try (ShardRunner runner = new ShardRunner(file.scenario(), Detail.notableOnly(), node -> true)) {
            runner.runUntil(file.scenario().duration());
            runner.drainObservations().forEach(event -> alone.accept((Event) event));
            alone.add(runner.drainSamples());
        }
        assertThat(alone.effects(file.scenario().duration()).worstHosts())
                .hasSize(3)
                .allMatch(host -> host.harm().hasStall());

        int kills = 0;
        ShardBuilder builder = new ShardBuilder(file.scenario(), Detail.notableOnly());
        for (int seed = 0; seed < 20; seed++) {
            MemoryCluster cluster = new MemoryCluster(file, map, builder, seed, 0.001);
            cluster.run(() -> {});
            assertThat(drawn(seriesOf(cluster))).as("seed %d", seed).isEqualTo(drawn(alone));
            kills += cluster.kills;
        }
        assertThat(kills).isGreaterThan(10);
    }

    private RunSeries seriesOf(MemoryCluster cluster) throws IOException {
        int nodes = file.scenario().topology().nodes().size();
        RunSeries series = new RunSeries(file.scenario());
        List<Observation> events = new ArrayList<>();
        for (int shard = 0; shard < map.count(); shard++) {
            for (Entry message : cluster.messages(Partition.events(shard))) {
                ObservationBatch batch = ObservationBatch.parseFrom(message.value());
                events.addAll(ObservationCodec.decode(batch, nodes));
                series.add(SampleCodec.decode(batch.getSamples(), nodes));
            }
        }
        events.stream().sorted(Observation.TIMELINE).forEach(event -> series.accept((Event) event));
        return series;
    }

    private String drawn(RunSeries series) {
        return Json.line(series.json(file.scenario().duration()));
    }
}
