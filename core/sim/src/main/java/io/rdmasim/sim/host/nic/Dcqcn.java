package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.ArrayList;
import java.util.List;

/** DCQCN on one port of an adapter. Each queue pair that meets congestion gets a {@link DcqcnFlow}. */
public final class Dcqcn {
    final DcqcnSettings settings;
    final Port port;
    final Recorder recorder;

    /** The flows that have been limited, which are recorded when the run ends. */
    final List<RateLimiter> limiters = new ArrayList<>(0);

    public Dcqcn(DcqcnSettings settings, Port port, Recorder recorder) {
        this.settings = settings;
        this.port = port;
        this.recorder = recorder;
    }

    /** Tells whether a packet is sent as ECN-capable. Nobody would answer a mark on a MAD or on a multicast. */
    boolean controls(Packet packet) {
        return (settings.roceCcPrioMask() >> TrafficClass.priority(packet) & 1) == 1
                && !packet.isMad()
                && !packet.isMulticast();
    }

    void runEnds() {
        limiters.forEach(RateLimiter::record);
    }
}
