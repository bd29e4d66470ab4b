package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Digest;

/** What the two ends of a cable tell each other beside the packets. It takes the link's latency and none of its time. */
public final class LinkSignal extends Frame {

    public final int lane;

    /** How much of the lane's buffer has become free, in blocks of 64 bytes. */
    public final int credits;

    /** The number of a fault that only the sender could know would strike this cable. */
    public final int fault;

    public LinkSignal(int lane, int credits, int fault) {
        this.lane = lane;
        this.credits = credits;
        this.fault = fault;
    }

    @Override
    public int wireLength() {
        return 0;
    }

    @Override
    public long routingFingerprint() {
        return Digest.fold((long) lane << 32 | credits, fault);
    }

    @Override
    public long fingerprint() {
        return routingFingerprint();
    }

    /** No capture holds one. */
    @Override
    public byte[] encode() {
        return new byte[0];
    }

    @Override
    public LinkSignal copy() {
        return new LinkSignal(lane, credits, fault);
    }

    @Override
    public boolean isEndToEnd() {
        return false;
    }
}
