package io.rdmasim.formats.codec;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.api.Time;
import io.rdmasim.proto.AppTallyRecord;
import io.rdmasim.proto.ConnectionEndRecord;
import io.rdmasim.proto.KeyedValue;
import io.rdmasim.proto.LoadBin;
import io.rdmasim.proto.NamedValue;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.AppTally;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.observe.NodeHistory;
import io.rdmasim.sim.observe.Tally;
import java.util.stream.LongStream;

/** Encodes and decodes the record of a shard's totals. */
public final class TallyCodec {
    private TallyCodec() {}

    public static TallyRecord encode(Tally tally) {
        TallyRecord.Builder record = TallyRecord.newBuilder().addAllRecoveries(tally.recoveries());
        tally.sums().forEach((name, value) -> record.addSums(named(name, value)));
        tally.peaks().forEach((name, value) -> record.addPeaks(named(name, value)));
        tally.requestsBySecond().forEach((second, count) -> record.addRequestsBySecond(keyed(second, count)));
        tally.digests().forEach((node, digest) -> record.addDigests(keyed(node, digest)));
        tally.sentBytes().forEach((node, bytes) -> record.addSentBytes(keyed(node, bytes)));
        tally.load()
                .forEach(history -> history.bins()
                        .forEach((bin, bytes) -> record.addLoad(LoadBin.newBuilder()
                                .setStart(bin * history.width())
                                .setWidth(history.width())
                                .addAllSentBytes(LongStream.of(bytes).boxed().toList()))));
        tally.apps().forEach((name, app) -> record.addApps(encode(name, app)));
        tally.ends()
                .forEach(end -> record.addEnds(ConnectionEndRecord.newBuilder()
                        .setLocalGuid(end.localGuid())
                        .setLocalId(end.localId())
                        .setRemoteGuid(end.remoteGuid())
                        .setRemoteId(end.remoteId())
                        .setWanted(end.wanted())
                        .setQpn(end.qpn())
                        .setPeerQpn(end.peerQpn())
                        .setNeverLost(end.neverLost())
                        .setSilentFor(end.silentFor())
                        .setStalledFor(end.stalledFor())));
        record.setEvidence(ObservationCodec.encode(
                tally.evidence().stream().sorted(Observation.TIMELINE).toList(), true));
        return record.build();
    }

    /** Decodes a shard's totals. {@code nodes} is the number of nodes in the fabric. */
    public static Tally decode(TallyRecord record, int nodes) throws InvalidProtocolBufferException {
        Tally tally = new Tally();
        record.getSumsList().forEach(sum -> tally.add(sum.getName(), sum.getValue()));
        record.getPeaksList().forEach(peak -> tally.peak(peak.getName(), peak.getValue()));
        record.getRequestsBySecondList().forEach(second -> tally.requests(second.getKey(), second.getValue()));
        record.getDigestsList().forEach(digest -> tally.digests().put((int) digest.getKey(), digest.getValue()));
        record.getSentBytesList().forEach(node -> tally.sentBytes().put((int) node.getKey(), node.getValue()));
        tally.load().add(load(record, nodes));
        record.getAppsList().forEach(app -> decode(app, tally.app(app.getName())));
        tally.recoveries().addAll(record.getRecoveriesList());
        record.getEndsList()
                .forEach(end -> tally.ends()
                        .add(new ConnectionEnd(
                                end.getLocalGuid(),
                                end.getLocalId(),
                                end.getRemoteGuid(),
                                end.getRemoteId(),
                                end.getWanted(),
                                end.getNeverLost(),
                                end.getQpn(),
                                end.getPeerQpn(),
                                end.getSilentFor(),
                                end.getStalledFor())));
        for (Observation observation : ObservationCodec.decode(record.getEvidence(), nodes)) {
            ObservationCodec.require(
                    observation instanceof EvidenceEvent, "its totals hold an event that is no evidence");
            tally.evidence().add((EvidenceEvent) observation);
        }
        tally.evidence().addAll(Model5Records.evidence(record, nodes));
        return tally;
    }

    private static NodeHistory load(TallyRecord record, int nodes) throws InvalidProtocolBufferException {
        NodeHistory history = new NodeHistory(nodes);
        for (LoadBin bin : record.getLoadList()) {
            ObservationCodec.require(
                    bin.getSentBytesCount() == nodes && bin.getStart() >= 0 && bin.getWidth() < Time.NEVER / 2,
                    "its totals hold a load that does not fit the run");
            history.widenTo(bin.getWidth());
            for (int node = 0; node < nodes; node++) {
                history.add(node, bin.getStart(), bin.getSentBytes(node));
            }
        }
        return history;
    }

    private static AppTallyRecord encode(String name, AppTally app) {
        AppTallyRecord.Builder record = AppTallyRecord.newBuilder()
                .setName(name)
                .setBytes(app.bytes)
                .setVerifiedBytes(app.verifiedBytes)
                .setCorrupt(app.corrupt)
                .setErrors(app.errors)
                .setFirstStart(app.firstStart)
                .setLastEnd(app.lastEnd)
                .setUnfinished(app.unfinished)
                .setLongestStall(app.longestStall);
        app.latency
                .recordedValues()
                .forEach(bucket ->
                        record.addLatency(keyed(bucket.getValueIteratedTo(), bucket.getCountAtValueIteratedTo())));
        return record.build();
    }

    private static void decode(AppTallyRecord record, AppTally app) {
        record.getLatencyList().forEach(bucket -> app.latency.recordValueWithCount(bucket.getKey(), bucket.getValue()));
        app.bytes = record.getBytes();
        app.verifiedBytes = record.getVerifiedBytes();
        app.corrupt = record.getCorrupt();
        app.errors = record.getErrors();
        app.firstStart = record.getFirstStart();
        app.lastEnd = record.getLastEnd();
        app.unfinished = record.getUnfinished();
        app.longestStall = record.getLongestStall();
    }

    private static NamedValue named(String name, long value) {
        return NamedValue.newBuilder().setName(name).setValue(value).build();
    }

    private static KeyedValue keyed(long key, long value) {
        return KeyedValue.newBuilder().setKey(key).setValue(value).build();
    }
}
