package io.rdmasim.runtime.recorded;

import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.SampleCodec;
import io.rdmasim.formats.codec.TallyCodec;
import io.rdmasim.formats.codec.TrafficBatch;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Grant;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.Progress;
import io.rdmasim.proto.Report;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.runtime.rounds.Splitter;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.wire.Frame;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes an export of a run that did not use Kafka, from the packets of a repeated execution. The switches form one
 * shard, and the hosts another.
 */
public final class Transcript implements Closeable {
    private static final int HOSTS = 1;
    private static final int BATCH = 8192;

    private final ScenarioFile file;

    private final ShardMap map;
    private final ExportWriter out;
    private final List<Splitter> shards = List.of(new Splitter(Parties.HUB), new Splitter(HOSTS));

    private final TrafficBatch unwritten = new TrafficBatch();
    private long round;

    public Transcript(Path export, String runId, ScenarioFile file, List<FileChecksum> programFiles)
            throws IOException {
        RunDefinition.requireDivisible(file.scenario().topology());
        this.file = file;

        map = new ShardMap(file.scenario().topology().nodes().stream()
                .mapToInt(node -> node.isSwitch() ? Parties.HUB : HOSTS)
                .toArray());
        out = new ExportWriter(export, runId, Scenario.MODEL_VERSION, shards.size());
        put(
                new Splitter(Parties.RUNNER),
                Partition.CONTROL,
                Parties.RUNNER,
                new RunDefinition(file, map, Detail.notableOnly(), 0, programFiles).toSpec());
    }

    public void sent(Frame frame) {
        if (map.isRecorded(file.scenario().topology(), frame.source(), frame.destination())) {
            unwritten.add(frame);
            if (unwritten.size() == BATCH) {
                flush(0);
            }
        }
    }

    /** Adds the samples of the run's series. They must come before the end of the export. */
    public void sampled(Samples samples) {
        putEvents(ObservationBatch.newBuilder()
                .setSamples(SampleCodec.encode(samples))
                .build());
    }

    public void finish(Timeline events, Tally total) throws IOException {
        long end = file.scenario().duration();
        endAt(end, events);
        put(shards.get(Parties.HUB), Partition.CONTROL, Parties.RUNNER, TallyCodec.encode(total));
        put(shards.get(HOSTS), Partition.CONTROL, Parties.RUNNER, TallyCodec.encode(new Tally()));
        out.finish();
    }

    /** Ends the export of a run that an app's failure cut short. The packets must be those from before that instant. */
    public void fail(Timeline events, AppEvent.Failed failure) throws IOException {
        endAt(failure.time() + 1, events);
        note(StatusNote.newBuilder()
                .setAppFailed(true)
                .setFailure(AppFailedException.describe(failure, file.scenario().topology())));
        out.finish();
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    private void endAt(long end, Timeline events) {
        flush(end);
        List<Observation> batch = new ArrayList<>();
        events.forEach(event -> {
            batch.add(event);
            if (batch.size() == BATCH) {
                putEvents(ObservationCodec.encode(batch, false));
                batch.clear();
            }
        });
        putEvents(ObservationCodec.encode(batch, true));
        note(StatusNote.newBuilder().setProgress(Progress.newBuilder().setSimulated(end)));
    }

    private void putEvents(ObservationBatch batch) {
        put(shards.get(Parties.HUB), Partition.events(Parties.HUB), Parties.RUNNER, batch);
    }

    private void note(StatusNote.Builder note) {
        out.add(Partition.STATUS, new LogRecord(null, note.build().toByteString()));
    }

    private void flush(long reached) {
        List<RoundMessage.Builder> toShard = List.of(
                RoundMessage.newBuilder().setReport(Report.newBuilder().setRanUntil(reached)),
                RoundMessage.newBuilder()
                        .setGrant(Grant.newBuilder().setHorizon(reached).setLast(reached > 0)));
        RoundMessage.Builder amongHosts = RoundMessage.newBuilder();
        unwritten.drain(link -> {
            int to = map.shardOf(link.getDestinationNode());
            (map.shardOf(link.getSourceNode()) == to ? amongHosts : toShard.get(to)).addTraffic(link);
        });
        if (amongHosts.getTrafficCount() > 0) {
            put(shards.get(HOSTS), Partition.inbox(HOSTS), HOSTS, amongHosts.build());
        }
        put(
                shards.get(HOSTS),
                Partition.inbox(Parties.HUB),
                Parties.HUB,
                toShard.get(Parties.HUB).build());
        put(
                shards.get(Parties.HUB),
                Partition.inbox(HOSTS),
                HOSTS,
                toShard.get(HOSTS).build());

        round++;
    }

    private void put(Splitter source, Partition partition, int destination, MessageLite message) {
        source.split(
                partition,
                destination,
                round,
                message,
                (key, value) ->
                        out.add(partition, new LogRecord(key.toByteString(), UnsafeByteOperations.unsafeWrap(value))));
    }
}
