package io.rdmasim.formats.codec;

import static io.rdmasim.formats.codec.ObservationCodec.require;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.proto.ClueRecord;
import io.rdmasim.proto.SpellRecord;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.fabric.Addresses;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts what release 0.1.0 (model version 5) stored, as it is read. No other class knows how that differs. */
final class Model5Records {
    private Model5Records() {}

    /** Changes the stored fields of a kind of event into those of its record. It leaves a later model's as they are. */
    static void convert(EventType type, Map<String, KindReader.Column> columns) {
        if (type == EventType.of(IbCmEvent.RejSent.class)) {
            // This field repeats the LID in 'peer', and is 0 on Ethernet.
            columns.remove("to_lid");
        }
        if (type == EventType.of(EvidenceEvent.RequestWithdrawn.class) && columns.containsKey("id")) {
            columns.put("comm_id", columns.remove("id"));
        }
        KindReader.Column port = columns.get("port");
        if (type == EventType.of(FabricEvent.PfcPause.class) && port != null) {
            // Model 5 had only priority 0, whatever the port.
            columns.putIfAbsent(
                    "priorities", new KindReader.Column(port.index(), Collections.nCopies(1 << Byte.SIZE, "0")));
        }
        KindReader.Column action = columns.get("do");
        if (action != null && !columns.containsKey("effect")) {
            columns.put(
                    "effect",
                    new KindReader.Column(
                            action.index(),
                            action.labels().stream()
                                    .map(name -> String.valueOf(effectOf(name)))
                                    .toList()));
        }
    }

    /** Model 5 recorded an IP address that no host has as the node that would have had it. */
    static long address(long stored, int nodes) throws InvalidProtocolBufferException {
        if (stored > Address.ofNode(nodes)) {
            return stored;
        }
        require(stored >= Address.ofNode(Addresses.MAX_NODE), "an address is of no node");
        return Address.ofUnowned(Addresses.ipv4(Address.node(stored)));
    }

    /**
     * Converts the clues and spells of a shard's totals to evidence events. Those are the names that model 5 stored
     * evidence and intervals under.
     */
    static List<EvidenceEvent> evidence(TallyRecord tally, int nodes) throws InvalidProtocolBufferException {
        List<EvidenceEvent> evidence = new ArrayList<>();
        for (ClueRecord clue : tally.getCluesList()) {
            ObservationCodec.requireNode(clue.getNode(), nodes);
            try {
                evidence.add(convert(clue));
            } catch (IndexOutOfBoundsException e) {
                throw new InvalidProtocolBufferException("a clue does not have the values of its kind", e);
            }
        }
        for (SpellRecord spell : tally.getSpellsList()) {
            evidence.add(convert(spell));
        }
        return evidence;
    }

    /** Converts a piece of evidence. Model 5 stored the state of an id as its position in the enum. */
    @SuppressWarnings("EnumOrdinal")
    private static EvidenceEvent convert(ClueRecord clue) throws InvalidProtocolBufferException {
        long time = clue.getTime();
        int node = clue.getNode();
        long[] v = clue.getValuesList().stream().mapToLong(Long::longValue).toArray();
        return switch (clue.getKind()) {
            case "REQUEST_WITHDRAWN" -> new EvidenceEvent.RequestWithdrawn(time, node, v[0], (int) v[1], v[2], v[3]);
            case "ATTRIBUTES_REFUSED" -> new EvidenceEvent.AttributesRefused(time, node, v[0], (int) v[1]);
            case "QPN_COLLISION" ->
                new EvidenceEvent.QpnCollision(time, node, v[0], (int) v[1], (int) v[2], CmState.values()[(int) v[3]]);
            case "QPN_RELEASED" -> new EvidenceEvent.QpnReleased(time, node, (int) v[0]);
            case "REQUEST_ALTERED" ->
                new EvidenceEvent.RequestAltered(
                        time, node, (int) v[0], v[1], v[2], (int) v[3], (int) v[4], (int) v[5], (int) v[6]);
            case "COMPLETION_ALTERED" ->
                new EvidenceEvent.CompletionAltered(time, node, v[0], v[1], v[2], (int) v[3], v[4], (int) v[5]);
            case "RECEIVES_LOST" -> new EvidenceEvent.ReceivesLost(time, node, (int) v[0], (int) v[1], v[2]);
            case "SRQ_EMPTY" -> new EvidenceEvent.SrqEmpty(time, node, (int) v[0], v[1]);
            case "DATA_CORRUPT" -> new EvidenceEvent.DataCorrupt(time, node, (int) v[0], v[1]);
            case "WRITER_ASLEEP" ->
                new EvidenceEvent.WriterAsleep(time, node, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]);
            case "REQUESTS_UNFLUSHED" -> new EvidenceEvent.RequestsUnflushed(time, node, (int) v[0], v[1]);
            case "ID_KEPT" -> new EvidenceEvent.IdKept(time, node, (int) v[0], v[1]);
            default -> throw new InvalidProtocolBufferException("a clue is of no known kind");
        };
    }

    /** Converts an interval. It names no node, and the metrics that are made from it need none. */
    private static EvidenceEvent convert(SpellRecord spell) throws InvalidProtocolBufferException {
        return switch (spell.getKind()) {
            case "LINK_LOST" -> new EvidenceEvent.LinkLost(spell.getFrom(), 0);
            case "MASTER_LOST" -> new EvidenceEvent.MasterLost(spell.getFrom(), 0);
            case "ROUTED" -> new EvidenceEvent.Routed(spell.getUntil(), 0, spell.getFrom());
            case "CONFIGURED" -> new EvidenceEvent.Configured(spell.getUntil(), 0, spell.getFrom());
            default -> throw new InvalidProtocolBufferException("a spell is of no known kind");
        };
    }

    /** Returns the effect of a fault by its name, or null for a name that model 5 did not have. */
    private static @Nullable FaultEffect effectOf(String action) {
        return switch (action) {
            case "restart" -> FaultEffect.PROCESS_EXIT;
            case "pause" -> FaultEffect.PROCESS_PAUSE;
            case "crash" -> FaultEffect.HOST_POWER_LOSS;
            case "switch-down" -> FaultEffect.SWITCH_POWER_LOSS;
            case "device-remove" -> FaultEffect.DEVICE_REMOVAL;
            case "addr-change" -> FaultEffect.ADDRESS_CHANGE;
            case "sm-restart" -> FaultEffect.MANAGER_EXIT;
            case "port-down", "split" -> FaultEffect.CABLE_PULL;
            case "port-up" -> FaultEffect.CABLE_RETURN;
            case "latency" -> FaultEffect.LATENCY;
            case "loss", "drop", "corrupt", "duplicate", "reorder" -> FaultEffect.PACKET_IMPAIRMENT;
            default -> null;
        };
    }
}
