package io.rdmasim.sim.subnet;

import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.mad.MadHost;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The subnet manager as it is installed on a node: started at each boot, with its settings and its LID cache on disk. */
public final class SubnetService implements Consumer<MadHost> {
    private final LidMap lids;
    private SmSettings settings;
    private @Nullable Subnet initial;
    private @Nullable MadHost site;
    private @Nullable SubnetManager manager;

    /** Faults may overlap, so it is back only when the last of them ends. */
    private int stops;

    /** {@code plan} is null unless this one starts as the master of a configured fabric. */
    public SubnetService(SmSettings settings, Topology topology, @Nullable SubnetPlan plan) {
        this.settings = settings;
        lids = new LidMap(topology, settings.routing());
        initial = plan == null ? null : plan.routed();
    }

    @Override
    public void accept(MadHost booted) {
        site = booted;
        booted.onPortChange(() -> {
            if (manager != null) {
                manager.portChanged();
            }
        });
        booted.onPowerLoss(() -> {
            exit();
            site = null;
        });
        startIfFree();
    }

    public boolean isMaster() {
        return manager != null && manager.isMaster();
    }

    /** Whether it was the master until it found its link down, and has not had the link since. */
    public boolean steppedDown() {
        return manager != null && manager.steppedDown();
    }

    /** For its next start. */
    public void reconfigure(SmSettings changed) {
        settings = changed;
    }

    /** As SMInfo names it. */
    public String state() {
        return manager == null ? "NOT_ACTIVE" : manager.info().state().name();
    }

    /** Only a master that has swept has one. */
    public Optional<SubnetView> view() {
        return manager == null ? Optional.empty() : manager.view();
    }

    public void stop() {
        stops++;
        exit();
    }

    public void resume() {
        stops--;
        startIfFree();
    }

    private void startIfFree() {
        if (site == null || stops > 0) {
            return;
        }
        manager = new SubnetManager(site, settings, lids);
        site.node().setHasManager(site.port(), true);
        if (initial != null) {
            manager.adopt(initial);
            // The sweep counts as begun before the run, so that it repairs no loss at time 0.
            site.node()
                    .recorder()
                    .emit(new EvidenceEvent.Configured(0, site.node().id(), -1));
            initial = null;
        }
    }

    private void exit() {
        if (manager != null && site != null) {
            manager.exit();
            site.node().setHasManager(site.port(), false);
        }
        manager = null;
    }
}
