package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.cm.IbCm;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** What rdma_cm holds for one adapter: the layers below, the adapter's address, and the ports in use at that address. */
public final class CmaDevice {
    final Adapter adapter;
    final IbCm cm;
    final Network network;
    final RandomGenerator random;

    /** This device as a list, which all ids that are tied to it share. */
    final List<CmaDevice> alone = List.of(this);

    /** The holders of each port that is in use, by service id. */
    private final Long2ObjectHashMap<List<Binding>> ports = new Long2ObjectHashMap<>();

    public CmaDevice(Adapter adapter, IbCm cm, Network network, RandomGenerator random) {
        this.adapter = adapter;
        this.cm = cm;
        this.network = network;
        this.random = random;
    }

    /** Whether one of the adapter's ports has the address. */
    boolean has(Gid address) {
        Topology.PortRef owner = Addresses.ownerOf(address, adapter.topology());
        return owner != null && owner.node() == adapter.nodeId();
    }

    /** Returns the source GID that goes with a local IP address. The wildcard and loopback stand for the IPv4 address. */
    Gid gidOf(Gid address) {
        Port port = adapter.defaultPort().port();
        if (!port.isEthernet()) {
            return Gid.of(port.guid());
        }
        return AnyAddress.is(address) ? Addresses.ipv4(adapter.nodeId()) : address;
    }

    int portsInUse() {
        return ports.size();
    }

    List<Binding> bindings(long serviceId) {
        List<Binding> holders = ports.get(serviceId);
        return holders == null ? List.of() : holders;
    }

    <T extends RdmaId> Stream<T> listeners(long serviceId, Class<T> kind) {
        return bindings(serviceId).stream()
                .filter(binding -> binding.listening && kind.isInstance(binding.id))
                .map(binding -> kind.cast(binding.id));
    }

    /** Returns the listener that a request with this private data is meant for, or null if none has its address. */
    <T extends RdmaId> @Nullable T listenerFor(long serviceId, Class<T> kind, Payload privateData) {
        for (Binding binding : bindings(serviceId)) {
            if (binding.listening
                    && kind.isInstance(binding.id)
                    && (binding.id.space == ServiceSpace.SDP
                            || binding.admits(IpCmHeader.decode(privateData).destination()))) {
                return kind.cast(binding.id);
            }
        }
        return null;
    }

    void bind(Binding binding) {
        List<Binding> others = bindings(binding.serviceId());
        ports.put(
                binding.serviceId(),
                others.isEmpty()
                        ? List.of(binding)
                        : Stream.concat(others.stream(), Stream.of(binding)).toList());
    }

    void unbind(Binding binding) {
        List<Binding> holders = bindings(binding.serviceId());
        if (holders.size() == 1) {
            ports.remove(binding.serviceId());
        } else {
            ports.put(
                    binding.serviceId(),
                    holders.stream().filter(other -> other != binding).toList());
        }
    }

    int newPsn() {
        return random.nextInt() & Psn.MASK;
    }
}
