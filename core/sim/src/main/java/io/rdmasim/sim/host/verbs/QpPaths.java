package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.checked;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MigrationState;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.DcqcnFlow;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.host.nic.RateLimiter;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The paths on which a QP sends and accepts packets: its primary path, its alternate path, and migration between them.
 */
public final class QpPaths {
    private final Qp qp;
    private @Nullable Path primary;
    private QpAttributes.@Nullable AlternatePath alternate;
    private MigrationState migration = MigrationState.MIGRATED;

    /** The GID index of the path that was set last. As in Linux, the QP refers to that entry even after a reset. */
    private int gidIndex;

    /** Made when the QP first gets a marked packet or a CNP. */
    private @Nullable DcqcnFlow flow;

    QpPaths(Qp qp) {
        this.qp = qp;
    }

    /** A packet to the connected peer. */
    public Packet newPacket(Opcode opcode, int psn) {
        Path path = requireNonNull(primary);
        return newPacket(opcode, psn, path, gidIndex, path.global(), qp.destQpn());
    }

    public Packet newDatagram(Opcode opcode, int psn, SendWqe wqe, int destQp) {
        Path path = wqe.path();
        GlobalRoute route = path.global();
        return newPacket(
                opcode, psn, path, wqe.address().gidIndex, route == null ? null : route.from(qp.number()), destQp);
    }

    /** Moves to the alternate path if that is armed, and returns whether it did. */
    public boolean migrate() {
        if (migration != MigrationState.ARMED) {
            return false;
        }
        QpAttributes.AlternatePath next = requireNonNull(alternate);
        primary = resolve(next.address());
        qp.set(QpAttr.PORT, next.address().port());
        qp.set(QpAttr.PKEY_INDEX, next.pkeyIndex());
        qp.set(QpAttr.TIMEOUT, next.timeout());
        alternate = null;
        migration = MigrationState.MIGRATED;
        Recorder recorder = qp.adapter().recorder();
        recorder.count(Counter.RC_MIGRATIONS);
        recorder.emit(new VerbsEvent.Migration(
                recorder.now(), recorder.node(), qp.number(), next.address().port()));
        qp.migrated();
        return true;
    }

    /** Returns the primary path's static rate in nominal Gb/s. 0 means the port's rate. */
    public double staticRate() {
        return primary == null ? 0 : primary.staticRate();
    }

    int gidIndex() {
        return gidIndex;
    }

    /** Returns the Ethernet priority of the primary path. */
    public int priority() {
        return primary == null ? 0 : TrafficClass.priority(primary.global());
    }

    /** Returns what DCQCN limits the QP by, or null if it has never had a CNP. */
    public @Nullable RateLimiter limiter() {
        return flow == null ? null : flow.limiter();
    }

    /** Answers a marked packet with a CNP, unless one has just been sent. */
    void marked(Packet packet, Port inPort) {
        DcqcnFlow own = flow();
        if (own != null && own.marked(packet)) {
            Path back = primary == null ? Path.replyTo(packet, inPort) : primary;
            Packet cnp = newPacket(
                    Opcode.CNP,
                    0,
                    back,
                    gidIndex,
                    requireNonNull(back.global()).inClass(own.cnpClass()),
                    primary == null ? packet.sourceQp : qp.destQpn());
            cnp.migrated = false;
            qp.port().transmitter().send(cnp);
        }
    }

    /** Slows the QP down for a CNP. Returns false if that does not come from its peer, or if the adapter runs no DCQCN. */
    boolean obey(Packet cnp, Port inPort) {
        DcqcnFlow own = primary == null || primary.brought(cnp, inPort) ? flow() : null;
        if (own != null) {
            own.cnpReceived();
        }
        return own != null;
    }

    long peer() {
        return primary == null ? Address.NONE : primary.inEvents(qp.adapter().topology());
    }

    /**
     * Returns whether the packet arrived on the expected path. A clear MigReq bit completes rearming, and a set one
     * makes an armed QP follow its peer's migration.
     */
    boolean admit(Packet packet, Port inPort) {
        if (primary == null) {
            return inPort.number() == qp.portNumber();
        }
        if (migration == MigrationState.ARMED && packet.migrated) {
            if (resolve(requireNonNull(alternate).address()).brought(packet, inPort)) {
                return migrate();
            }
            qp.raise(AsyncEvent.Type.PATH_MIG_ERR);
            return false;
        }
        boolean fromPeer = primary.brought(packet, inPort);
        if (fromPeer && migration == MigrationState.REARM && !packet.migrated) {
            migration = MigrationState.ARMED;
        }
        return fromPeer;
    }

    /** Validates the path attributes of a change, so that an invalid one is refused before any of it is applied. */
    void check(QpAttributes change) {
        Set<QpAttr> mask = change.mask();
        if (mask.contains(QpAttr.AV)) {
            int port = resolve(change.path()).port();
            if (port
                    != (mask.contains(QpAttr.PORT)
                            ? change.get(QpAttr.PORT)
                            : qp.state() == QpState.SQD ? port : qp.portNumber())) {
                throw new RdmaException(Errno.EINVAL, "the path starts at another port than the queue pair's");
            }
            NeighbourLookup.failIfHopeless(qp.context, change.path(), qp.number());
        }
        if (mask.contains(QpAttr.ALT_PATH)) {
            QpAttributes.AlternatePath path = change.alternatePath();
            if (qp.port().port().isEthernet()) {
                throw new RdmaException(Errno.EINVAL, "Linux allows no alternate path on RoCE");
            }
            Path unused = resolve(path.address());
            checked(
                    "the alternate P_Key index",
                    path.pkeyIndex(),
                    0,
                    qp.port().port().pkeyTableLength() - 1);
            checked("the alternate timeout", path.timeout(), 0, 31);
        }
        if (mask.contains(QpAttr.PATH_MIG_STATE)
                && change.migration() != MigrationState.MIGRATED
                && (change.migration() == MigrationState.ARMED
                        || (alternate == null && !mask.contains(QpAttr.ALT_PATH)))) {
            throw new RdmaException(Errno.EINVAL, "REARM needs an alternate path, and only the adapter may set ARMED");
        }
    }

    /** Applies the path attributes of a change. Its numeric attributes must have been applied first. */
    void apply(QpAttributes change) {
        Set<QpAttr> mask = change.mask();
        if (mask.contains(QpAttr.AV)) {
            primary = qp.adapter().port(change.path().port()).keep(resolve(change.path()));
            qp.set(QpAttr.PORT, primary.port());
            gidIndex = primary.global() == null ? 0 : change.path().gidIndex();
        } else if (primary != null && mask.contains(QpAttr.PORT)) {
            primary = primary.from(qp.portNumber());
        }
        if (mask.contains(QpAttr.ALT_PATH)) {
            alternate = change.alternatePath();
        }
        if (mask.contains(QpAttr.PATH_MIG_STATE) && !(change.migration() == MigrationState.MIGRATED && migrate())) {
            migration = change.migration();
        }
    }

    void describe(QpAttributes into) {
        into.migration(migration);
        if (primary != null) {
            into.path(qp.port().describe(primary));
        }
        if (alternate != null) {
            into.alternatePath(alternate);
        }
    }

    void clear() {
        primary = null;
        flow = null;
        alternate = null;
        migration = MigrationState.MIGRATED;
    }

    private @Nullable DcqcnFlow flow() {
        if (flow == null) {
            flow = qp.port().transmitter().newFlow(qp.number());
        }
        return flow;
    }

    private Path resolve(AhAttributes address) {
        Path path = qp.adapter().port(address.port()).resolve(address);
        GlobalRoute route = path.global();
        if (Lid.isMulticast(path.lid()) || (route != null && route.destination().isMulticast())) {
            throw new RdmaException(Errno.EINVAL, "a connection cannot lead to a multicast group");
        }
        return route == null ? path : path.with(route.between(qp.number(), qp.destQpn()));
    }

    private Packet newPacket(
            Opcode opcode, int psn, Path path, int sourceIndex, @Nullable GlobalRoute route, int destQp) {
        Port port = qp.port().port();
        Packet packet = new Packet(opcode, port.lidWith(path.pathBits()), path.lid(), destQp);
        packet.serviceLevel = path.serviceLevel();
        packet.global = route;
        // The adapter reads its source address from the table for each packet. The entry at index 0 is never deleted.
        if (sourceIndex > 0 && qp.adapter().port(path.port()).gids().isEmpty(sourceIndex)) {
            packet.dropReason = DropReason.NO_GID;
        }
        packet.destinationMac = path.destinationMac();
        packet.psn = psn;
        packet.pkey = port.pkey(qp.pkeyIndex());
        packet.migrated = migration == MigrationState.MIGRATED && !qp.adapter().has(Quirk.LOOSE_FLAGS);
        return packet;
    }
}
