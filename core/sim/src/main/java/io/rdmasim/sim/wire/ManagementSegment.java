package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Digest;

/**
 * A TCP segment on the management network, which joins the machines beside the fabric. That network neither loses nor
 * reorders, so a segment needs no sequence number. It travels between the first adapters of two machines, at port 0.
 */
public final class ManagementSegment extends Frame {
    /** The most bytes that one segment carries. */
    public static final int MAX_PAYLOAD = 1 << 16;

    /** What a segment is for. The names are stored in a run's topics. */
    public enum Type {
        SYN,
        SYN_ACK,
        DATA,
        /** One byte that is sent out of band. */
        URGENT,
        ACK,
        /** A keep-alive probe, which asks for an ACK. */
        PROBE,
        FIN,
        RESET
    }

    /**
     * One direction of a connection.
     *
     * @param incarnation tells the connection from earlier ones between the same addresses, as TCP's initial sequence
     *     number does
     */
    public record Flow(TransportAddress from, TransportAddress to, long incarnation) {
        public Flow reversed() {
            return new Flow(to, from, incarnation);
        }
    }

    public final Type type;
    public final Flow flow;
    /** How many bytes the sender has received on this connection. */
    public final long acknowledged;
    /** How many bytes the sender has room for, counted from the start of the connection. */
    public final long windowEnd;

    public final Payload payload;

    public ManagementSegment(Type type, Flow flow, long acknowledged, long windowEnd, Payload payload) {
        this.type = type;
        this.flow = flow;
        this.acknowledged = acknowledged;
        this.windowEnd = windowEnd;
        this.payload = payload;
    }

    public static ManagementSegment reset(Flow flow) {
        return new ManagementSegment(Type.RESET, flow, 0, 0, Payload.EMPTY);
    }

    /** Returns 0, because the management network has no rate. */
    @Override
    public int wireLength() {
        return 0;
    }

    @Override
    public long routingFingerprint() {
        return flow.to.foldInto(
                flow.from.foldInto(Digest.fold(Digest.fold(Digest.EMPTY, type.name()), flow.incarnation)));
    }

    @Override
    public long fingerprint() {
        return payload.foldInto(Digest.fold(Digest.fold(routingFingerprint(), acknowledged), windowEnd));
    }

    /** Returns no bytes, because a capture shows only the fabric. */
    @Override
    public byte[] encode() {
        return new byte[0];
    }

    @Override
    public ManagementSegment copy() {
        return new ManagementSegment(type, flow, acknowledged, windowEnd, payload);
    }

    @Override
    public boolean isEndToEnd() {
        return false;
    }

    @Override
    public String toString() {
        return "TCP %s from %s to %s, %s".formatted(type, flow.from, flow.to, payload);
    }
}
