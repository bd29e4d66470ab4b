package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;

/** Takes the power from switches. */
public record SwitchDownFault(
        @Inline Targets.Switches targets, @Inline Lasting lasting) implements FaultKind {
    @Override
    public String description() {
        return "The switches lose power. Their links drop, and they forget their LIDs and tables.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.SWITCH_POWER_LOSS;
    }

    @Override
    public Reach reach() {
        return Reach.CUTS_CABLES;
    }

    @Override
    public void begin(FaultSite site) {
        site.powerOff();
    }

    @Override
    public void end(FaultSite site) {
        site.powerOn();
    }
}
