package io.rdmasim.sim.scenario;

import static io.rdmasim.api.Time.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Smp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the kernel's user MAD device gives another program on a node: MADs, with timeouts and resends. It stays open when
 * the node reboots, and receives nothing while the node has no power.
 */
public final class UmadPort {
    private static final long SMP_TIMEOUT = 200 * MILLISECOND;
    private static final long OTHER_TIMEOUT = 500 * MILLISECOND;
    private static final int RETRIES = 3;

    /** The management classes whose unsolicited MADs go to a subnet manager's program. */
    private static final List<Integer> MANAGER_CLASSES =
            List.of(Mad.CLASS_SUBNET, Mad.CLASS_SUBNET_DIRECTED, Mad.CLASS_SA);

    /** Takes what comes for a program. */
    public interface Receiver {
        void received(Mad mad, int fromLid);

        void timedOut(Mad request, int toLid);
    }

    private final ManagedNode node;
    private final Port port;
    private @Nullable MadHost running;
    private @Nullable Receiver manager;

    /** Opens the device on the port that carries the node's address. */
    public UmadPort(Simulation simulation, Topology topology, int nodeId) {
        node = (ManagedNode) requireNonNull(simulation.nodes().get(nodeId));
        port = node.port(topology.defaultPort(nodeId).port());
        simulation.install(nodeId, booted -> {
            running = booted;
            booted.onPowerLoss(() -> running = null);
            if (manager != null) {
                setManager(manager);
            }
        });
    }

    public int nodeId() {
        return node.id();
    }

    public Port port() {
        return port;
    }

    /** Reads an attribute of the node at once, as a driver does. */
    public Payload read(int attribute, int modifier) {
        return Smp.data(
                node.answer(Smp.directed(DirectedRoute.LOCAL, Mad.GET, 0, attribute, modifier, Payload.EMPTY), port));
    }

    public boolean hasManager() {
        return manager != null;
    }

    /** Makes this the receiver of a subnet manager's MADs; null ends that. */
    public void setManager(@Nullable Receiver receiver) {
        manager = receiver;
        if (running == null) {
            return;
        }
        node.setHasManager(port, receiver != null);
        for (int managementClass : MANAGER_CLASSES) {
            if (receiver == null) {
                running.mads().unregister(managementClass);
            } else {
                running.mads().register(managementClass, (mad, from) -> receiver.received(mad, from.lid()));
            }
        }
    }

    /** A request or a trap ends in a response or a timeout. */
    public void send(Mad mad, int toLid, Receiver receiver) {
        boolean awaitsAnswer = !mad.isResponse() && mad.method() != Mad.TRAP_REPRESS && mad.method() != Mad.SEND;
        boolean sendable = Smp.isDirected(mad) ? Smp.canStart(mad) : toLid > Lid.NONE && toLid <= Lid.MAX_UNICAST;
        Path to = new Path(port.number(), Smp.isDirected(mad) ? Lid.PERMISSIVE : toLid);
        if (running == null || !sendable) {
            if (awaitsAnswer) {
                receiver.timedOut(mad, toLid);
            }
        } else if (!awaitsAnswer) {
            running.mads().send(mad, to);
        } else {
            running.mads().request(mad, to, mad.isSmp() ? SMP_TIMEOUT : OTHER_TIMEOUT, RETRIES, response -> {
                if (response == null) {
                    receiver.timedOut(mad, toLid);
                } else {
                    receiver.received(response, to.lid());
                }
            });
        }
    }
}
