package io.rdmasim.formats.codec;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.api.Time;
import io.rdmasim.proto.HostWait;
import io.rdmasim.proto.SampleBatch;
import io.rdmasim.proto.SampleRecord;
import io.rdmasim.sim.observe.Sample;
import io.rdmasim.sim.observe.Samples;
import java.util.ArrayList;
import java.util.TreeMap;

/** Encodes and decodes a shard's samples. */
public final class SampleCodec {
    private SampleCodec() {}

    public static SampleBatch encode(Samples samples) {
        SampleBatch.Builder batch = SampleBatch.newBuilder();
        for (Sample sample : samples.intervals()) {
            SampleRecord.Builder record = SampleRecord.newBuilder()
                    .setApp(sample.app)
                    .setTime(sample.time)
                    .setOperations(sample.operations)
                    .setBytes(sample.bytes)
                    .setErrors(sample.errors)
                    .setLatencySumNs(sample.latencySumNs)
                    .setLongestLatency(sample.longestLatency)
                    .setLongestWait(sample.longestWait)
                    .setLongestOnset(sample.longestOnset);
            batch.addSamples(sample.waitedSince == Time.NEVER ? record : record.setWaitedSince(sample.waitedSince));
        }
        samples.longestWaits()
                .forEach((node, wait) -> batch.addLongestWaits(
                        HostWait.newBuilder().setNode(node).setWait(wait)));
        return batch.build();
    }

    /** {@code nodes} is the number of nodes in the fabric. */
    public static Samples decode(SampleBatch batch, int nodes) throws InvalidProtocolBufferException {
        Samples samples = new Samples(new ArrayList<>(), new TreeMap<>());
        for (SampleRecord record : batch.getSamplesList()) {
            ObservationCodec.require(record.getTime() >= 0, "it has a sample from before the run");
            Sample sample = new Sample(record.getApp(), record.getTime());
            sample.operations = record.getOperations();
            sample.bytes = record.getBytes();
            sample.errors = record.getErrors();
            sample.latencySumNs = record.getLatencySumNs();
            sample.longestLatency = record.getLongestLatency();
            sample.longestWait = record.getLongestWait();
            sample.waitedSince = record.hasWaitedSince() ? record.getWaitedSince() : Time.NEVER;
            sample.longestOnset = record.getLongestOnset();
            samples.intervals().add(sample);
        }
        for (HostWait host : batch.getLongestWaitsList()) {
            ObservationCodec.requireNode(host.getNode(), nodes);
            samples.longestWaits().put(host.getNode(), host.getWait());
        }
        return samples;
    }
}
