package io.rdmasim.sim.host.rdmacm;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.host.cm.Sidr;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.observe.ConnectionEnd;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Qpn;
import io.rdmasim.sim.wire.SidrRep;
import io.rdmasim.sim.wire.SidrReq;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An id for datagrams: it finds a peer's UD queue pair, answers such a search, or joins multicast groups. */
final class DatagramId extends RdmaId {
    private final Set<Membership> memberships = new LinkedHashSet<>();
    private Sidr.@Nullable Question question;
    private int lookup;

    DatagramId(IdChannel channel, CmaDevice device, ServiceSpace space, CmEventHandler handler) {
        super(channel, device, space, handler);
    }

    @Override
    public QueuePair createQp(ProtectionDomain pd, QpInit init) {
        require(!hasQp() && isBound() && init.type() == QpType.UD, "create this queue pair");
        Qp created = newQp(pd, init);
        List.of(QpState.INIT, QpState.RTR, QpState.RTS).forEach(next -> created.modify(attributesFor(next)));
        qp = created;
        return created;
    }

    @Override
    public QpAttributes attributesFor(QpState next) {
        require(isBound(), "give attributes");
        QpAttributes attributes = QpAttributes.to(next);
        return switch (next) {
            case INIT -> initialAttributes(next);
            case RTS -> attributes.set(QpAttr.SQ_PSN, 0);
            default -> attributes;
        };
    }

    @Override
    public void connect(ConnParam param) {
        require(state == State.ROUTE_RESOLVED, "connect");
        Path peer = device.cm.pathOf(path());
        lookup = device.cm
                .sidr()
                .ask(
                        peer,
                        path().serviceId(),
                        withHeader(param, SidrReq.PRIVATE_DATA_BYTES),
                        reply -> answered(reply, peer));
        state = State.CONNECT;
    }

    @Override
    public void accept(ConnParam param) {
        int qpn = hasQp() ? requireNonNull(qp).number() : param.qpNumber();
        answer(SidrRep.SUCCESS, qpn, space.qkey(), param.privateData());
        state = State.CONNECT;
    }

    @Override
    public void reject(byte[] privateData) {
        answer(SidrRep.REJECT, 0, 0, privateData);
    }

    @Override
    public void joinMulticast(String group) {
        Gid address = groupOf(group);
        require(state == State.ADDR_RESOLVED, "join a group");
        if (membershipOf(address) != null) {
            throw new RdmaException(Errno.EADDRINUSE, "the id has joined " + group + " already");
        }
        memberships.add(new Membership(address, event -> handler().onEvent(event)));
    }

    @Override
    public void leaveMulticast(String group) {
        Membership membership = membershipOf(groupOf(group));
        if (membership == null) {
            throw new RdmaException(Errno.EADDRNOTAVAIL, "the id has not joined " + group);
        }
        membership.end();
    }

    @Override
    public void setAckTimeout(int timeout) {
        require(false, "take an ACK timeout");
    }

    @Override
    public void setMinRnrTimer(int timer) {
        require(false, "take an RNR timer");
    }

    @Override
    public void establish() {
        require(false, "be established");
    }

    @Override
    public void notifyEstablished() {
        require(false, "be established");
    }

    @Override
    public void disconnect() {
        require(false, "disconnect");
    }

    @Override
    public @Nullable ConnectionEnd liveEnd(long time, boolean wanted, boolean neverLost) {
        return null;
    }

    /** Joins a group, whose events go to a handler of their own. Returns an action that leaves it. */
    Runnable join(Gid group, CmEventHandler handler) {
        Membership membership = new Membership(group, handler);
        memberships.add(membership);
        return membership::end;
    }

    @Override
    QpAttributes initialAttributes(QpState next) {
        return QpAttributes.to(next)
                .set(QpAttr.PORT, device.adapter.defaultPort().port().number())
                .set(QpAttr.PKEY_INDEX, 0)
                .set(QpAttr.QKEY, space.qkey());
    }

    @Override
    void tryToReject() {
        if (question != null && question.isOpen()) {
            question.answer(SidrRep.REJECT, 0, 0, Payload.EMPTY);
        }
    }

    @Override
    void startListening(CmaDevice on, long serviceId) {
        on.cm.sidr().listen(serviceId, (asked, request) -> {
            DatagramId listener = on.listenerFor(serviceId, DatagramId.class, request.privateData());
            if (listener == null) {
                asked.answer(SidrRep.REJECT, 0, 0, Payload.EMPTY);
            }
            return listener != null && listener.asked(on, asked, request);
        });
    }

    @Override
    void stopListening(CmaDevice on, long serviceId) {
        on.cm.sidr().stopListening(serviceId);
    }

    @Override
    void letGo() {
        device.cm.sidr().cancel(lookup);
        tryToReject();
        List.copyOf(memberships).forEach(Membership::end);
    }

    @Override
    int ackTimeout() {
        return 0;
    }

    @Override
    Side below() {
        return Side.UNKNOWN;
    }

    @Override
    int localId() {
        return lookup;
    }

    private boolean asked(CmaDevice on, Sidr.Question asked, SidrReq request) {
        if (!backlog().hasRoom()) {
            return false;
        }
        DatagramId id = new DatagramId(channel, on, space, handler());
        id.question = asked;
        id.addressFrom(this, IpCmHeader.decode(request.privateData()), Gid.ZERO);
        backlog()
                .announce(
                        id,
                        emptyParam()
                                .privateData(IpCmHeader.consumerData(request.privateData())
                                        .toArray()));
        return true;
    }

    private void answer(int status, int qpn, int qkey, byte[] privateData) {
        require(state == State.REQUESTED, "answer");
        requireNonNull(question).answer(status, qpn, qkey, privateData(privateData, SidrRep.PRIVATE_DATA_BYTES));
    }

    private void answered(@Nullable SidrRep reply, Path peer) {
        if (reply == null) {
            IdEvents.error(this, CmEvent.Type.UNREACHABLE, -Errno.ETIMEDOUT.number());
            raise(CmEvent.Type.UNREACHABLE, -Errno.ETIMEDOUT.number());
            return;
        }
        boolean found = reply.status() == SidrRep.SUCCESS;
        CmEvent.Type type = found ? CmEvent.Type.ESTABLISHED : CmEvent.Type.UNREACHABLE;
        CmEvent.Destination destination = found
                ? new CmEvent.Destination(device.adapter.port(peer.port()).describe(peer), reply.qpn(), reply.qkey())
                : null;
        ConnParam param = emptyParam().privateData(reply.privateData().toArray());
        if (!found) {
            IdEvents.error(this, type, reply.status());
        }
        raise(type, reply.status(), () -> deliver(type, reply.status(), param, destination));
    }

    private @Nullable Membership membershipOf(Gid group) {
        return memberships.stream()
                .filter(each -> each.address.equals(group))
                .findFirst()
                .orElse(null);
    }

    private Gid groupOf(String group) {
        Gid address = Addresses.parse(group);
        require(
                address != null && address.isIpv4() && address.isMulticast(),
                "use " + group + ", which is no IPv4 multicast address");
        return requireNonNull(address);
    }

    /**
     * The id's membership of one multicast group. It lasts until the id leaves, even if the join failed. Events that
     * are still unread then are discarded.
     */
    private final class Membership {
        private final Gid address;
        private final CmEventHandler handler;
        private final Runnable leave;
        private final List<Runnable> raised = new ArrayList<>(1);
        private @Nullable Runnable detach;
        private boolean ended;

        Membership(Gid address, CmEventHandler handler) {
            this.address = address;
            this.handler = handler;
            leave = device.network.join(address, space, this::joined, this::failed);
        }

        void end() {
            ended = true;
            memberships.remove(this);
            channel.withdraw(raised);
            if (detach != null) {
                detach.run();
            }
            leave.run();
        }

        private void joined(AhAttributes group) {
            queue(CmEvent.Type.MULTICAST_JOIN, 0, () -> attach(group));
        }

        private void failed(Errno error) {
            if (!ended) {
                IdEvents.error(DatagramId.this, CmEvent.Type.MULTICAST_ERROR, -error.number());
            }
            queue(CmEvent.Type.MULTICAST_ERROR, -error.number(), () -> report(error));
        }

        private void queue(CmEvent.Type type, int status, Runnable read) {
            if (!ended) {
                raised.add(read);
                raise(type, status, read);
            }
        }

        private void report(Errno error) {
            if (!ended) {
                deliver(
                        handler,
                        new CmEvent(
                                CmEvent.Type.MULTICAST_ERROR, DatagramId.this, -error.number(), emptyParam(), null));
            }
        }

        private void attach(AhAttributes group) {
            if (ended) {
                return;
            }
            Gid gid = requireNonNull(group.gid());
            if (hasQp()) {
                Qp own = requireNonNull(qp);
                try {
                    own.attachMulticast(gid, group.lid());
                } catch (RdmaException e) {
                    report(e.errno());
                    return;
                }
                detach = () -> own.detachIfAttached(gid);
            }
            deliver(
                    handler,
                    new CmEvent(
                            CmEvent.Type.MULTICAST_JOIN,
                            DatagramId.this,
                            0,
                            emptyParam(),
                            new CmEvent.Destination(group, Qpn.MULTICAST, space.qkey())));
        }
    }
}
