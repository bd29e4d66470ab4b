package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Digest;

/** A link-level message that returns credits or announces a fault. It has the link's latency and uses no bandwidth. */
public final class LinkSignal extends Frame {

    public final int lane;

    /** How much of the lane's buffer has become free, in blocks of 64 bytes. */
    public final int credits;

    /** The number of the fault that is being announced, or {@link Frame#NO_FAULT} if the signal returns credits. */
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

    /** Returns no bytes, because link signals are never captured. */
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
