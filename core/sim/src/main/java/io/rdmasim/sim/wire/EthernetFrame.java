package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Digest;

/** An Ethernet frame that is not RoCE. It holds its real bytes, which {@link EthernetMessage} reads. */
public final class EthernetFrame extends Frame {
    public final int etherType;
    public final Payload payload;

    public EthernetFrame(long sourceMac, long destinationMac, int etherType, Payload payload) {
        this.sourceMac = sourceMac;
        this.destinationMac = destinationMac;
        this.etherType = etherType;
        this.payload = payload;
    }

    public EthernetMessage message() {
        return switch (etherType) {
            case Ethernet.ARP, Ethernet.IPV6 -> NeighbourMessage.decode(this);
            case Ethernet.IPV4 -> GroupReport.decode(this);
            case Ethernet.MAC_CONTROL -> Pause.decode(this);
            default -> LinkAdvert.decode(this);
        };
    }

    @Override
    public int wireLength() {
        return Ethernet.wireLength(payload.length());
    }

    @Override
    public long routingFingerprint() {
        return Digest.fold(sourceMac, (destinationMac << 16) | etherType);
    }

    @Override
    public long fingerprint() {
        return payload.foldInto(routingFingerprint());
    }

    @Override
    public byte[] encode() {
        byte[] bytes = new byte[Ethernet.HEADER_BYTES + payload.length()];
        Ethernet.header(bytes, this, etherType).bytes(payload.length(), payload);
        return bytes;
    }

    @Override
    public EthernetFrame copy() {
        return new EthernetFrame(sourceMac, destinationMac, etherType, payload);
    }

    @Override
    public boolean isEndToEnd() {
        return etherType == Ethernet.ARP || etherType == Ethernet.IPV6;
    }

    BitReader reader(int offset) {
        return new BitReader(payload.sharedArray(), offset);
    }
}
