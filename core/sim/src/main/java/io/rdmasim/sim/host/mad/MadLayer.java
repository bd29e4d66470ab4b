package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Qpn;
import io.rdmasim.sim.wire.Smp;
import java.util.random.RandomGenerator;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** QP 0 and QP 1: gives each MAD to the agent for its class, and matches responses to their requests. */
public final class MadLayer {
    /** Takes the unsolicited MADs of one class. */
    public interface Agent {
        void received(Mad mad, Path from);
    }

    /** Takes the response to a request, or null when none came. */
    public interface Requester {
        void finished(@Nullable Mad response);
    }

    private record Outstanding(Resender resender, Requester requester) {}

    private final ManagedNode node;
    private final Adapter adapter;
    private final Int2ObjectHashMap<Agent> agents = new Int2ObjectHashMap<>();
    private final Long2ObjectHashMap<Outstanding> outstanding = new Long2ObjectHashMap<>();
    private long lastTransactionId;
    private int psn;

    /** Transaction ids begin at a random point, so that an answer meant for an earlier boot matches nothing. */
    public MadLayer(ManagedNode node, Adapter adapter, RandomGenerator random) {
        this.node = node;
        this.adapter = adapter;
        lastTransactionId = Integer.toUnsignedLong(random.nextInt());
    }

    public void register(int managementClass, Agent agent) {
        agents.put(managementClass, agent);
    }

    public long newTransactionId() {
        return ++lastTransactionId;
    }

    public void send(Mad mad, Path to) {
        Transmitter transmitter = adapter.port(to.port()).transmitter();
        Packet packet = Packet.carrying(mad, transmitter.port().lid(), to.lid());
        GlobalRoute route = to.global();
        packet.global = route == null ? null : route.from(Qpn.GSI);
        if (!mad.isSmp()) {
            packet.psn = psn;
            psn = Psn.plus(psn, 1);
            packet.ackRequest = adapter.has(Quirk.LOOSE_FLAGS);
            packet.migrated = !packet.ackRequest;
        }
        transmitter.send(packet);
    }

    public void request(Mad mad, Path to, long timeout, int retries, Requester requester) {
        await(mad, timeout, retries, () -> send(mad, to), requester);
    }

    /** Sends an SMP along its route. One of no hops goes to the local agent, as if through {@code port}. */
    public void requestDirected(Mad smp, Port port, long timeout, int retries, Requester requester) {
        if (Smp.hasArrived(Smp.stepped(smp, 0))) {
            adapter.clock().after(0, () -> requester.finished(node.answer(smp, port)));
        } else {
            await(smp, timeout, retries, () -> node.sendDirected(smp), requester);
        }
    }

    /** Forgets a request: it is not sent again, and its requester hears nothing. */
    public void cancel(long transactionId) {
        Outstanding request = outstanding.remove(transactionId);
        if (request != null) {
            request.resender.cancel();
        }
    }

    /** Returns why nothing took the MAD, or null. A late response is received and then ignored. */
    public @Nullable DropReason deliver(Mad mad, Path from) {
        if (mad.isResponse()) {
            finish(mad.transactionId(), mad);
            return null;
        }
        Agent agent = agents.get(mad.managementClass());
        if (agent == null) {
            return DropReason.NO_AGENT;
        }
        agent.received(mad, from);
        return null;
    }

    private void await(Mad mad, long timeout, int retries, Runnable send, Requester requester) {
        long id = mad.transactionId();
        Resender resender = new Resender(adapter.clock(), timeout, retries, send, () -> finish(id, null));
        outstanding.put(id, new Outstanding(resender, requester));
    }

    private void finish(long transactionId, @Nullable Mad response) {
        Outstanding request = outstanding.remove(transactionId);
        if (request != null) {
            request.resender.cancel();
            request.requester.finished(response);
        }
    }
}
