package io.rdmasim.sim.subnet;

import io.rdmasim.sim.host.Kernel;
import io.rdmasim.sim.observe.Peak;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The subnet manager as it is installed on a host: started at each boot, with its LID cache on disk. */
public final class SubnetService implements Consumer<Kernel> {
    private final SmSettings settings;
    private final LidMap lids = new LidMap();
    private @Nullable Subnet initial;
    private boolean wasUp;

    /** {@code plan} is null for a cold start. */
    public SubnetService(SmSettings settings, @Nullable SubnetPlan plan) {
        this.settings = settings;
        if (plan != null) {
            initial = plan.routed();
            initial.endPorts.forEach(port -> lids.lidOf(port.guid));
        }
    }

    @Override
    public void accept(Kernel kernel) {
        SubnetManager manager = new SubnetManager(kernel, settings, lids, () -> subnetUp(kernel));
        if (initial != null) {
            manager.adopt(initial);
            initial = null;
            subnetUp(kernel);
        }
    }

    private void subnetUp(Kernel kernel) {
        if (!wasUp) {
            wasUp = true;
            kernel.adapter()
                    .recorder()
                    .observer()
                    .reached(Peak.SUBNET_UP, kernel.clock().now());
        }
    }
}
