package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.keys.Inline;

/** Freezes the processes on hosts. */
public record PauseFault(
        @Inline Targets.Machines targets, @Inline Lasting lasting) implements FaultKind {
    @Override
    public String description() {
        return "The apps on the hosts freeze, as by SIGSTOP. The kernel and the adapter go on.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.PROCESS_PAUSE;
    }

    @Override
    public Reach reach() {
        return Reach.NODE;
    }

    @Override
    public void begin(FaultSite site) {
        site.host().pauseApps();
    }

    @Override
    public void end(FaultSite site) {
        site.host().continueApps();
    }
}
