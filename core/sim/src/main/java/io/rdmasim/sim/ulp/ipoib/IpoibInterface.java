package io.rdmasim.sim.ulp.ipoib;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Gid;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.sa.MulticastClient;
import io.rdmasim.sim.host.sa.PathCaching;
import io.rdmasim.sim.host.sa.PathClient;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.ulp.CompletionReader;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Qpn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One port's IPoIB interface. ARP and broadcasts always use UD, and IP uses RC if both ends are in connected mode. */
final class IpoibInterface {
    /** The flag that marks a receive's wr_id. The lower bits hold the buffer's slot. */
    private static final long RECEIVE = 1L << 31;

    final Driver driver;
    final Port port;

    private final IpStack stack;
    private final String name;
    private final QueuePair qp;
    private final LinkAddress address;
    private final TxRing ring;
    private final Mr buffers;
    private final int bufferBytes;
    private final PathTable paths;
    private final BroadcastGroup group;
    private final RandomGenerator random;
    private final Map<LinkAddress, ActiveConnection> connections = new LinkedHashMap<>();
    private final @Nullable PassiveConnections passive;

    /** The MTU for datagrams: the port's at first, then the broadcast group's once joined (ipoib_mcast_join_finish). */
    private int datagramMtu;

    private boolean carrier;

    /** Throws ENOMEM if the adapter has no queue pair left. */
    IpoibInterface(IpStack stack, Driver driver, Port port, IpoibSettings settings) {
        this.stack = stack;
        this.driver = driver;
        this.port = port;
        name = "ib" + (port.number() - 1);
        random = driver.ibDevice().random(name);
        CompletionReader completions =
                new CompletionReader(driver.device(), TxRing.SLOTS + settings.receiveQueue(), this::completed);
        qp = completions.createSoleQp(cq ->
                driver.pd().createQp(QpInit.of(QpType.UD, cq, QpCapacity.of(TxRing.SLOTS, settings.receiveQueue()))));
        qp.modify(QpAttributes.to(QpState.INIT)
                .set(QpAttr.PORT, port.number())
                .set(QpAttr.PKEY_INDEX, 0)
                .set(QpAttr.QKEY, BroadcastGroup.QKEY));
        qp.modify(QpAttributes.to(QpState.RTR));
        qp.modify(QpAttributes.to(QpState.RTS).set(QpAttr.SQ_PSN, 0));
        address = new LinkAddress(settings.connected(), qp.number(), Gid.of(port.guid()));
        datagramMtu = port.mtu();
        ring = new TxRing(driver.pd(), qp, port.mtu());
        bufferBytes = GlobalRoute.GRH_BYTES + port.mtu();
        buffers = (Mr) driver.pd().regMr((long) settings.receiveQueue() * bufferBytes, Access.LOCAL_WRITE);
        LongStream.range(0, settings.receiveQueue()).forEach(this::post);
        MadLayer mads = driver.ibDevice().mads();
        paths = new PathTable(this, new PathClient(mads, port, driver.clock(), PathCaching.OFF));
        group = new BroadcastGroup(this, qp, new MulticastClient(mads, port));
        passive = settings.connected() ? new PassiveConnections(this, settings) : null;
        joinIfActive();
    }

    String name() {
        return name;
    }

    LinkAddress address() {
        return address;
    }

    boolean hasCarrier() {
        return carrier;
    }

    int mtu() {
        return address.connected() ? Connections.MTU : datagramMtu - Datagram.HEADER_BYTES;
    }

    void broadcast(Datagram datagram) {
        if (group.isJoined()) {
            sendDatagram(group.handle(), Qpn.MULTICAST, datagram);
        }
    }

    /** Sends a datagram to a neighbour. If it already has a connection, no valid path is needed (ipoib_start_xmit). */
    void send(LinkAddress to, Datagram datagram) {
        boolean byConnection = address.connected() && to.connected() && datagram.type() != Datagram.ARP;
        ActiveConnection existing = byConnection ? connections.get(to) : null;
        if (existing != null) {
            existing.send(datagram);
            return;
        }
        paths.withRoute(to.gid(), route -> {
            if (byConnection) {
                connect(to, route.path()).ifPresent(connection -> connection.send(datagram));
            } else {
                sendDatagram(route.handle(), to.qpn(), datagram);
            }
        });
    }

    /** Ends any connection to a link address that no neighbour has any longer. */
    void forget(LinkAddress old) {
        ActiveConnection connection = connections.get(old);
        if (connection != null) {
            connection.reap();
        }
    }

    /** A failed lookup removes the neighbours behind that port, and so their connections (path_rec_completion). */
    void pathFailed(Gid to) {
        List.copyOf(connections.keySet()).stream()
                .filter(neighbour -> neighbour.gid().equals(to))
                .forEach(this::forget);
    }

    void retire(AddressHandle handle) {
        ring.retire(handle);
    }

    void onEvent(AsyncEvent event) {
        if (event.type() == AsyncEvent.Type.QP_LAST_WQE_REACHED && passive != null) {
            passive.lastReceiveTaken(requireNonNull(event.qp()));
        } else if (event.port() == port.number()) {
            portEvent(event.type());
        }
    }

    /**
     * Flushes for a port event at the level that ipoib_event chooses. SM_CHANGE is ignored there. PKEY_CHANGE flushes
     * only if index 0 names another partition (update_parent_pkey), and the default partition never leaves that index.
     */
    private void portEvent(AsyncEvent.Type type) {
        switch (type) {
            case CLIENT_REREGISTER -> {
                log("flushing multicast list");
                flushLightly();
                joinIfActive();
            }
            case PORT_ERR, PORT_ACTIVE, LID_CHANGE -> {
                log("Port state change event");
                log("flushing");
                log("downing ib_dev");
                flush();
                joinIfActive();
            }
            default -> {}
        }
    }

    void deviceRemoved() {
        List.copyOf(connections.values()).forEach(ActiveConnection::destroy);
        connections.clear();
        flush();
        if (passive != null) {
            passive.deviceRemoved();
        }
    }

    void joined(int groupMtu) {
        datagramMtu = groupMtu;
        carrier = true;
        stack.carrierChanged();
    }

    void connectionEnded(LinkAddress peer, ActiveConnection connection) {
        connections.remove(peer, connection);
    }

    void deliver(@Nullable Datagram datagram) {
        if (datagram != null) {
            stack.received(datagram);
        }
    }

    int newPsn() {
        return random.nextInt() & Psn.MASK;
    }

    void log(String format, Object... values) {
        driver.log("%s: %s", name, String.format(Locale.ROOT, format, values));
    }

    /**
     * Invalidates the paths and the broadcast membership, but keeps the carrier and all connections (IPOIB_FLUSH_LIGHT
     * in __ipoib_ib_dev_flush).
     */
    private void flushLightly() {
        paths.invalidate();
        group.forget();
    }

    /** Drops the carrier, the broadcast membership, the paths and the active connections. Passive connections stay. */
    private void flush() {
        carrier = false;
        ring.dropBacklog();
        group.forget();
        paths.flush();
        List.copyOf(connections.values()).forEach(ActiveConnection::reap);
    }

    /** Without a queue pair the packet is dropped, and the next one tries again (ipoib_cm_tx_start). */
    private Optional<ActiveConnection> connect(LinkAddress to, PathRecord path) {
        try {
            return Optional.of(connections.computeIfAbsent(to, unused -> new ActiveConnection(this, to, path)));
        } catch (RdmaException refused) {
            log("failed to create tx qp: %d", -refused.errno().number());
            return Optional.empty();
        }
    }

    private void joinIfActive() {
        if (port.state() == PortState.ACTIVE) {
            group.join();
        }
    }

    private void sendDatagram(AddressHandle to, int qpn, Datagram datagram) {
        ring.send(datagram, (wrId, bytes) -> SendRequest.datagram(wrId, to, qpn, BroadcastGroup.QKEY, bytes));
    }

    private void completed(WorkCompletion completion) {
        if (completion.wrId() < RECEIVE) {
            ring.completed();
        } else if (completion.status() == WcStatus.SUCCESS) {
            long slot = completion.wrId() - RECEIVE;
            Datagram datagram = Datagram.load(
                    buffers,
                    buffers.address() + slot * bufferBytes + GlobalRoute.GRH_BYTES,
                    completion.byteLength() - GlobalRoute.GRH_BYTES);
            post(slot);
            deliver(datagram);
        }
    }

    private void post(long slot) {
        qp.postRecv(RECEIVE + slot, buffers.sge(slot * bufferBytes, bufferBytes));
    }
}
