package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.keys.Values;
import java.util.Optional;

/** Ends subnet managers, and starts them again. */
public record SmRestartFault(
        @Inline Targets.Managers targets,
        @Inline Lasting lasting,

        @Key(
                name = "set",
                absent = "no change",
                doc = "Changes keys of `sm`, as in `{routing: updn}`. It cannot change `hosts`, `switches` or"
                        + " `tables`.")
        Optional<Values> managerChanges)
        implements FaultKind {
    @Override
    public String description() {
        return "The subnet managers on the hosts or switches exit. If the fault names none, it takes" + " `master-sm`.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.MANAGER_EXIT;
    }

    @Override
    public Reach reach() {
        return Reach.NODE;
    }

    @Override
    public void check(Source source, Fabric fabric) {
        Lasting.warnIfNeverRestarted(source);
    }

    @Override
    public void begin(FaultSite site) {
        site.manager().stop();
    }

    @Override
    public void end(FaultSite site) {
        site.manager().resume();
    }
}
