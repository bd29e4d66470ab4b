package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.LinkLayer;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Takes a queue pair through its states without a connection manager, with the defaults of ibv_rc_pingpong. */
final class ManualLink {
    static final int QKEY = 0x1111_1111;

    private static final int TIMEOUT = 14;
    private static final int MIN_RNR_TIMER = 12;
    private static final int PSN_RANGE = 1 << 24;

    private final Device device;
    private final QueuePair qp;
    private final QpType type;
    private final QpOptions options;
    private final QpOptions.Manual manual;
    private final int port;
    private final OptionalInt gidIndex;
    private final QpAddress own;
    private @Nullable QpAddress peer;

    /** Moves the queue pair to INIT. That fails with EAGAIN while the port is not active, since the port's LID may still change. */
    ManualLink(AppContext process, QueuePair qp, QpType type, QpOptions options, int access) {
        this.qp = qp;
        this.type = type;
        this.options = options;
        device = process.device();
        manual = requireNonNull(options.manual());
        port = device.defaultPort();
        PortAttributes attributes = device.port(port);
        if (attributes.state() != PortAttributes.State.ACTIVE) {
            throw new RdmaException(Errno.EAGAIN, "port " + port + " is " + attributes.state());
        }
        gidIndex = manual.gidIndex().isEmpty() && attributes.linkLayer() == LinkLayer.ETHERNET
                ? OptionalInt.of(device.defaultGidIndex())
                : manual.gidIndex();
        List<GidEntry> gids = device.gids(port);
        if (gidIndex.orElse(0) >= gids.size()) {
            throw new RdmaException(Errno.EINVAL, "can't read sgid of index " + gidIndex.getAsInt());
        }
        Gid gid = gidIndex.isEmpty() ? Gid.ZERO : gids.get(gidIndex.getAsInt()).gid();
        if (gidIndex.isPresent() && gid.equals(Gid.ZERO)) {
            throw new RdmaException(Errno.ENODATA, "the GID table has no entry at index " + gidIndex.getAsInt());
        }
        own = new QpAddress(attributes.lid(), qp.number(), process.random().nextInt(PSN_RANGE), gid);
        QpAttributes init =
                QpAttributes.to(QpState.INIT).set(QpAttr.PORT, port).set(QpAttr.PKEY_INDEX, manual.pkeyIndex());
        qp.modify(type == QpType.UD ? init.set(QpAttr.QKEY, QKEY) : init.set(QpAttr.ACCESS_FLAGS, access));
    }

    QpAddress own() {
        return own;
    }

    QpAddress peer() {
        return requireNonNull(peer);
    }

    AhAttributes path() {
        return gidIndex.isEmpty()
                ? AhAttributes.local(port, peer().lid())
                : AhAttributes.global(port, peer().lid(), peer().gid(), gidIndex.getAsInt())
                        .withTrafficClass(options.trafficClass());
    }

    void setPeer(QpAddress remote) {
        peer = remote;
    }

    /** Moves the queue pair to RTS. */
    void connect(boolean asServer) {
        QpAddress remote = peer();
        QpAttributes receiving = QpAttributes.to(QpState.RTR);
        QpAttributes sending = QpAttributes.to(QpState.RTS).set(QpAttr.SQ_PSN, own.psn());
        if (type == QpType.RC) {
            int reads = device.attributes().maxRdAtomic();
            receiving.path(path()).set(QpAttr.DEST_QPN, remote.qpn()).set(QpAttr.RQ_PSN, remote.psn());
            receiving.set(
                    QpAttr.PATH_MTU,
                    Math.min(
                            (asServer ? manual.serverMtu() : manual.mtu()).orElse(Integer.MAX_VALUE),
                            device.port(port).activeMtu()));
            receiving
                    .set(QpAttr.MAX_DEST_RD_ATOMIC, reads)
                    .set(QpAttr.MIN_RNR_TIMER, options.minRnrTimer().orElse(MIN_RNR_TIMER));
            sending.set(QpAttr.TIMEOUT, options.timeout().orElse(TIMEOUT)).set(QpAttr.MAX_QP_RD_ATOMIC, reads);
            sending.set(QpAttr.RETRY_CNT, options.retryCount()).set(QpAttr.RNR_RETRY, options.rnrRetry());
        }
        qp.modify(receiving);
        qp.modify(sending);
    }
}
