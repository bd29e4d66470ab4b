package io.rdmasim.sim.host;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.rdmacm.RdmaCm;
import io.rdmasim.sim.observe.Tally;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The state of a machine that a crash destroys: an {@code IbDevice} for each adapter, and the rdma_cm that spans them.
 */
final class Kernel {
    private final Fabric fabric;
    private final List<IbDevice> devices;
    private final RdmaCm rdmaCm;

    Kernel(List<Hca> adapters, Fabric fabric, int boot) {
        this.fabric = fabric;
        devices = adapters.stream()
                .map(adapter -> new IbDevice(adapter, this::rdmaCm, fabric, boot))
                .toList();
        rdmaCm = new RdmaCm(
                devices.stream().map(IbDevice::cma).toList(),
                this::addressOf,
                adapters.get(0).cpu());
    }

    List<IbDevice> devices() {
        return devices;
    }

    IbDevice deviceOf(Hca adapter) {
        return devices.stream()
                .filter(device -> device.node() == adapter)
                .findFirst()
                .orElseThrow();
    }

    RdmaCm rdmaCm() {
        return rdmaCm;
    }

    NavigableMap<String, Integer> resources() {
        NavigableMap<String, Integer> counts = new TreeMap<>();
        for (IbDevice device : devices) {
            NavigableMap<String, Integer> own = new TreeMap<>();
            device.adapter().countResources(own);
            own.forEach((kind, count) -> counts.merge(kind, count, Integer::sum));
        }
        rdmaCm.countResources(counts);
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    void report(long time, Tally totals) {
        devices.forEach(device -> device.report(time, totals));
    }

    void powerLost() {
        devices.forEach(IbDevice::powerLost);
    }

    /** Looks up a name as a hosts file would. A machine's name resolves to its first adapter. */
    private @Nullable Gid addressOf(String name) {
        Topology.NodeSpec node = fabric.topology().node(name);
        return node == null || node.isSwitch() ? null : Addresses.of(node.id(), fabric.roce());
    }
}
