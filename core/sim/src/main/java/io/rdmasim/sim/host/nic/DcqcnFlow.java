package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.TrafficClass;
import org.jspecify.annotations.Nullable;

/** DCQCN for one queue pair: it answers marked packets with CNPs, and obeys the CNPs of its peers. */
public final class DcqcnFlow {
    private final Dcqcn dcqcn;
    private final int qpn;
    private long quietUntil;
    private @Nullable RateLimiter limiter;

    DcqcnFlow(Dcqcn dcqcn, int qpn) {
        this.dcqcn = dcqcn;
        this.qpn = qpn;
    }

    /** Notes a marked packet, and tells whether a CNP is to be sent for it. */
    public boolean marked(Packet packet) {
        long now = dcqcn.recorder.now();
        if (now < quietUntil || !dcqcn.controls(packet)) {
            return false;
        }
        quietUntil = now + dcqcn.settings.minTimeBetweenCnps();

        dcqcn.recorder.count(Counter.CNP_SENT);
        return true;
    }

    /** Returns the traffic class of a CNP. */
    public int cnpClass() {
        return TrafficClass.of(dcqcn.settings.cnpDscp(), TrafficClass.ECN_CAPABLE);
    }

    public void cnpReceived() {
        if (limiter == null) {
            limiter = new RateLimiter(dcqcn, qpn);
            dcqcn.limiters.add(limiter);
        }
        limiter.cnpReceived();
    }

    /** Returns null until a CNP has come. */
    public @Nullable RateLimiter limiter() {
        return limiter;
    }
}
