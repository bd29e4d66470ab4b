package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Values;
import java.util.Optional;

/** Takes the power from hosts. */
public record CrashFault(
        @Inline Targets.Machines targets,
        @Inline Lasting lasting,

        @Key(name = "set", absent = "no change", doc = RestartFault.SET)
        Optional<Values> appChanges)
        implements FaultKind {
    @Override
    public String description() {
        return "The hosts lose power. They send nothing, their links drop, and their QP numbers start over.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.HOST_POWER_LOSS;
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
