package io.rdmasim.sim.subnet;

import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.mad.MadHost;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The subnet manager service of a node. It starts at each boot, and its settings and LID cache survive reboots. */
public final class SubnetService implements Consumer<MadHost> {
    private final LidMap lids;
    private SmSettings settings;
    private @Nullable Subnet initial;
    private @Nullable MadHost site;
    private @Nullable SubnetManager manager;

    /** The number of faults that have stopped the manager. It restarts when the last one ends. */
    private int stops;

    /** Installs the service. {@code plan} is null unless it starts as the master of an already configured fabric. */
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

    /** Tells whether the manager stepped down as master because its link was down, and the link has not returned. */
    public boolean steppedDown() {
        return manager != null && manager.steppedDown();
    }

    /** Replaces the settings. They take effect when the manager next starts. */
    public void reconfigure(SmSettings changed) {
        settings = changed;
    }

    /** Returns the name of the manager's state, as in SMInfo. */
    public String state() {
        return manager == null ? "NOT_ACTIVE" : manager.info().state().name();
    }

    /** Returns the manager's view of the subnet, which is empty unless it is the master and has swept. */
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
        site.node()
                .recorder()
                .emit(new SubnetEvent.ManagerStarted(
                        site.node().now(), site.node().id()));
        manager = new SubnetManager(site, settings, lids);
        site.node().setHasManager(site.port(), true);
        if (initial != null) {
            manager.adopt(initial);
            // The sweep is dated before the run, so that it does not count as the repair of a fault at time 0.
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
