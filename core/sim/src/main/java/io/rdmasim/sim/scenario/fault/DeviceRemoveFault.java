package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;

/** Unplugs adapters from running hosts. */
public record DeviceRemoveFault(
        @Inline Targets.Adapters targets, @Inline Lasting lasting) implements FaultKind {
    @Override
    public String description() {
        return "Unplugs the hosts' adapters. Their rdma_cm ids get DEVICE_REMOVAL, and the apps run on,"
                + " but an NVMe-oF host [deletes its controllers](protocols.md#the-host).";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.DEVICE_REMOVAL;
    }

    @Override
    public Reach reach() {
        return Reach.NODE;
    }

    @Override
    public void begin(FaultSite site) {
        site.adapter().removeDevice();
    }

    @Override
    public void end(FaultSite site) {
        site.adapter().restoreDevice();
    }
}
