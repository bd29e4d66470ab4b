package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Qpn;
import io.rdmasim.sim.wire.RmppSegment;
import io.rdmasim.sim.wire.Smp;
import java.util.random.RandomGenerator;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** QP 0 and QP 1: gives each MAD to the agent for its class, and matches responses to their requests. */
public final class MadLayer {
    /**
     * A pseudo-class for the subnet administrator's reports. Their agent needs a key of its own because it may share a
     * host with the administrator.
     */
    public static final int REPORTS = -1;

    /** Takes the unsolicited MADs of one class. */
    public interface Agent {
        void received(Mad mad, Path from);
    }

    /** Receives the response to a request, or null after a timeout. An RMPP table arrives reassembled. */
    public interface Requester {
        void finished(@Nullable Mad response);
    }

    private static final class Outstanding {
        final Resender resender;
        final Requester requester;

        Rmpp.@Nullable Receipt receipt;

        Outstanding(Resender resender, Requester requester) {
            this.resender = resender;
            this.requester = requester;
        }
    }

    private final ManagedNode node;
    private final Clock clock;
    private final boolean looseFlags;
    private final Rmpp rmpp;
    private final Int2ObjectHashMap<Agent> agents = new Int2ObjectHashMap<>();
    private final Long2ObjectHashMap<Outstanding> outstanding = new Long2ObjectHashMap<>();
    private long lastTransactionId;
    private int psn;

    /**
     * Creates the layer. Transaction ids start at a random value, so that a response meant for an earlier boot matches
     * no request. With {@code looseFlags}, packets on QP 1 have AckReq set and MigReq clear.
     */
    public MadLayer(ManagedNode node, Clock clock, boolean looseFlags, RandomGenerator random) {
        this.node = node;
        this.clock = clock;
        this.looseFlags = looseFlags;
        rmpp = new Rmpp(clock, this::transmit);
        lastTransactionId = Integer.toUnsignedLong(random.nextInt());
    }

    public void register(int managementClass, Agent agent) {
        agents.put(managementClass, agent);
    }

    public void unregister(int managementClass) {
        agents.remove(managementClass);
    }

    public int outstanding() {
        return outstanding.size();
    }

    public long newTransactionId() {
        return ++lastTransactionId;
    }

    /** Sends a MAD. A directed-route SMP carries its own route, so the LID in {@code to} is ignored. */
    public void send(Mad mad, Path to) {
        if (mad.isTable()) {
            rmpp.send(mad, to);
        } else if (!Smp.isDirected(mad)) {
            transmit(mad, to);
        } else if (!Smp.isLocal(mad)) {
            node.sendDirected(mad);
        } else {
            clock.after(0, () -> deliver(mad.isForFirmware() ? node.answer(mad, node.port(to.port())) : mad, to));
        }
    }

    /** Sends a request and repeats it until it is answered. It replaces any request with the same transaction id. */
    public void request(Mad mad, Path to, long timeout, int retries, Requester requester) {
        long id = mad.transactionId();
        cancel(id);
        Resender resender = new Resender(clock, timeout, retries, () -> send(mad, to), () -> finish(id, null));
        outstanding.put(id, new Outstanding(resender, requester));
    }

    /** Forgets a request: it is not sent again, and its requester hears nothing. */
    public void cancel(long transactionId) {
        Outstanding request = outstanding.remove(transactionId);
        if (request != null) {
            request.resender.cancel();
        }
    }

    /** Delivers a received MAD, and returns why it was dropped, or null. A late response is accepted and ignored. */
    public @Nullable DropReason deliver(Mad mad, Path from) {
        RmppSegment segment = RmppSegment.of(mad);
        if (segment != null) {
            segmentReceived(mad, segment, from);
        } else if (mad.isResponse() || mad.method() == Mad.TRAP_REPRESS) {
            finish(mad.transactionId(), mad);
        } else {
            Agent agent = agents.get(mad.method() == Mad.REPORT ? REPORTS : mad.managementClass());
            if (agent == null) {
                return DropReason.NO_AGENT;
            }
            agent.received(mad, from);
        }
        return null;
    }

    private void segmentReceived(Mad mad, RmppSegment segment, Path from) {
        Outstanding request = outstanding.get(mad.transactionId());
        if (segment.isAck()) {
            rmpp.acknowledged(mad, segment, from);
        } else if (request == null) {
            rmpp.acknowledgeAgain(mad, segment, from);
        } else if (mad.isTable()) {
            if (request.receipt == null) {
                request.receipt = rmpp.new Receipt();
            }
            request.resender.slowTo(Rmpp.PATIENCE);
            Mad table = request.receipt.add(mad, segment, from);
            if (table != null) {
                finish(mad.transactionId(), table);
            }
        }
    }

    private void transmit(Mad mad, Path to) {
        Port port = node.port(to.port());
        Packet packet = Packet.carrying(mad, port.lidWith(to.pathBits()), to.lid());
        GlobalRoute route = to.global();
        packet.global = route == null ? null : route.from(Qpn.GSI);
        packet.destinationMac = to.destinationMac();
        if (!mad.isSmp()) {
            packet.serviceLevel = to.serviceLevel();
            packet.pkey = port.pkey(to.pkeyIndex());
            packet.psn = psn;
            psn = Psn.plus(psn, 1);
            packet.ackRequest = looseFlags;
            packet.migrated = !looseFlags;
        }
        node.originate(packet, port);
    }

    private void finish(long transactionId, @Nullable Mad response) {
        Outstanding request = outstanding.remove(transactionId);
        if (request != null) {
            request.resender.cancel();
            request.requester.finished(response);
        }
    }
}
