package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;

/** Tells rdma_cm that an address has moved to another interface. */
public record AddrChangeFault(@Inline Targets.Adapters targets) implements FaultKind {
    @Override
    public String description() {
        return "The hosts' rdma_cm ids get ADDR_CHANGE, as after a bond's failover.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.ADDRESS_CHANGE;
    }

    @Override
    public Reach reach() {
        return Reach.NODE;
    }

    @Override
    public void begin(FaultSite site) {
        site.adapter().changeAddress();
    }

    @Override
    public void end(FaultSite site) {}
}
