package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.NodeInfo;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.SmInfo;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;
import java.util.Arrays;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Walks the fabric outward from the manager's port with directed-route SMPs. */
final class Discovery {
    private final SmpQueue smps;
    private final Subnet subnet = new Subnet();
    private final Long2ObjectHashMap<Payload> descriptions;
    private final boolean asMaster;
    private @Nullable SubnetPort root;

    private Discovery(SmpQueue smps, Long2ObjectHashMap<Payload> descriptions, boolean asMaster) {
        this.descriptions = descriptions;
        this.asMaster = asMaster;
        this.smps = smps;
    }

    /**
     * Discovers the subnet and passes it to {@code then}. {@code descriptions} caches node descriptions by node GUID.
     * Only a master writes to the fabric.
     */
    static void run(SmpQueue smps, Long2ObjectHashMap<Payload> descriptions, boolean asMaster, Consumer<Subnet> then) {
        Discovery discovery = new Discovery(smps, descriptions, asMaster);
        discovery.probe(null, DirectedRoute.LOCAL);
        smps.drain(() -> {
            discovery.subnet.survey(requireNonNull(discovery.root));
            then.accept(discovery.subnet);
        });
    }

    /** Reads the NodeInfo of the node at the end of {@code route}, whose last hop leaves by {@code from}. */
    private void probe(@Nullable SubnetPort from, DirectedRoute route) {
        smps.get(route, Smp.NODE_INFO, 0, data -> found(from, route, NodeInfo.decode(data)));
    }

    private void found(@Nullable SubnetPort from, DirectedRoute route, NodeInfo info) {
        SubnetNode known = subnet.node(info.nodeGuid());
        SubnetNode node = known != null ? known : subnet.add(info.nodeGuid(), info.isSwitch(), info.portCount());
        SubnetPort port = node.ports[info.localPort()];
        if (from == null) {
            root = port;
        } else {
            from.join(port);
        }
        if (known == null) {
            describe(node, route);
        }
        if (!node.isSwitch) {
            port.guid = info.portGuid();
            readPort(port, route);
        } else if (known == null) {
            smps.get(route, Smp.SWITCH_INFO, 0, data -> readSwitch(node, route, SwitchInfo.decode(data)));
        }
    }

    private void describe(SubnetNode node, DirectedRoute route) {
        Payload description = descriptions.get(node.guid);
        if (description != null) {
            node.description = description;
            return;
        }
        smps.get(route, Smp.NODE_DESCRIPTION, 0, data -> {
            node.description = Payload.wrap(data.toArray());
            descriptions.put(node.guid, node.description);
        });
    }

    /** Reads a switch's ports. A master clears PortStateChange first, so that a later change sets it again. */
    private void readSwitch(SubnetNode node, DirectedRoute route, SwitchInfo info) {
        node.linearTop = info.linearTop();
        Runnable readPorts = () -> Arrays.stream(node.ports).forEach(port -> readPort(port, route));
        if (asMaster && info.portStateChange()) {
            smps.set(route, Smp.SWITCH_INFO, 0, info.encode(), unused -> readPorts.run());
        } else {
            readPorts.run();
        }
    }

    private void readPort(SubnetPort port, DirectedRoute route) {
        smps.get(route, Smp.PORT_INFO, port.number, data -> {
            port.setInfo(PortInfo.decode(data));
            if (port != root && port.info().isSm()) {
                smps.get(route, SmInfo.ATTRIBUTE, 0, answer -> port.manager = SmInfo.decode(answer));
            }
            if (port.number > 0 && port.hasLink() && port.peer == null && route.hops() < DirectedRoute.MAX_HOPS) {
                probe(port, route.then(port.number));
            }
        });
    }
}
