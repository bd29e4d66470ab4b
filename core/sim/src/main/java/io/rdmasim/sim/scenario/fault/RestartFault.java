package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Source;
import io.rdmasim.sim.keys.Values;
import java.util.Optional;

/** Ends the processes on hosts, and starts them again. */
public record RestartFault(
        @Inline Targets.Machines targets,
        @Inline Lasting lasting,

        @Key(name = "set", absent = "no change", doc = RestartFault.SET)
        Optional<Values> appChanges)
        implements FaultKind {
    static final String SET = "Changes keys of the apps on those hosts, as in `{backlog: 16}`. It also takes paths as"
            + " `--set` does, as in `{apps.client.reconnect.delay: 5s}`. It cannot change `app`, `name`,"
            + " `hosts` or `start`.";

    @Override
    public String description() {
        return "The apps on the hosts exit, so the kernel sends a DREQ for each connection.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.PROCESS_EXIT;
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
        site.host().stopApps();
    }

    @Override
    public void end(FaultSite site) {
        site.host().resumeApps();
    }
}
