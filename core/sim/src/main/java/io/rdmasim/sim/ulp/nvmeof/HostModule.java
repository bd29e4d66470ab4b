package io.rdmasim.sim.ulp.nvmeof;

import io.rdmasim.sim.host.IbDevice;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Tracks all the NVMe-oF controllers on an adapter, whichever app made them, to remove them when it is removed. */
final class HostModule {
    private final Set<Controller> controllers = new LinkedHashSet<>();

    HostModule(IbDevice ibDevice) {
        ibDevice.onDeviceRemoval(this::deviceRemoved);
    }

    void add(Controller made) {
        controllers.add(made);
    }

    void remove(List<Controller> disconnected) {
        disconnected.forEach(controllers::remove);
    }

    /**
     * nvme_rdma_remove_one knows the adapter only while some queue uses it. So when every controller is waiting to
     * reconnect, all of them survive. A controller that has never been live is not yet on the driver's list.
     */
    private void deviceRemoved() {
        if (controllers.stream().anyMatch(Controller::usesDevice)) {
            List<Controller> listed =
                    controllers.stream().filter(Controller::isListed).toList();
            // All are marked before any is closed, so that no I/O moves to a path that is about to go.
            listed.forEach(Controller::markRemoved);
            listed.forEach(Controller::closeForDeviceRemoval);
        }
    }
}
