package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppSetting;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Device;
import io.rdmasim.api.Gid;
import io.rdmasim.api.LinkLayer;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;

/**
 * One side of two RC queue pairs that are joined by hand, with a mistake that programs make. The sides swap their
 * addresses as rdma_cm's private data. The client then sends a request every 100 ms.
 */
public final class HandPair implements App {
    /** What one of the two sides does wrong. A mistake in a working connection is made after a second. */
    enum Slip {
        NONE,
        DESTROYS_QP,
        RESETS_QP,
        MOVES_QP_TO_ERR,
        STAYS_IN_INIT,
        DEREGISTERS,
        TELLS_WRONG_KEY,
        TELLS_WRONG_ADDRESS,
        TELLS_WRONG_QPN,
        TELLS_WRONG_LID,
        REGISTERS_READ_ONLY,
        REGISTERS_IN_OTHER_DOMAIN,
        GRANTS_NO_ACCESS,
        POSTS_NO_RECEIVE,
        POSTS_SMALL_RECEIVES,
        USES_WRONG_LKEY,
        MISALIGNS,
        NEVER_POLLS,
        KEEPS_POSTING
    }

    /** The client names its {@code server}. */
    public record Settings(
            @AppSetting(fallback = "none") String server,
            @AppSetting(fallback = "NONE") String slip,
            @AppSetting(fallback = "write") String op,
            @AppSetting(fallback = "2048") int size,
            @AppSetting(fallback = "1") int depth,
            @AppSetting(fallback = "16") int rdAtomic,
            @AppSetting(fallback = "64") int hopLimit,
            @AppSetting(fallback = "1024") int mtu,
            @AppSetting(fallback = "0") int rqPsn) {}

    private record Peer(int qpn, int lid, Gid gid, long address, int rkey) {}

    private static final int PORT = 7000;
    private static final int DEPTH = 32;
    private static final int REGION_BYTES = 1 << 16;
    private static final int ALL = Access.LOCAL_WRITE | Access.REMOTE_WRITE | Access.REMOTE_READ | Access.REMOTE_ATOMIC;

    private final AppContext process;
    private final Settings settings;
    private final Slip slip;
    private Device device;
    private ProtectionDomain pd;
    private CompletionQueue cq;
    private QueuePair qp;
    private MemoryRegion region;
    private Peer peer;
    private AppTimer next;
    private int outstanding;

    public HandPair(AppContext process, Settings settings) {
        this.process = process;
        this.settings = settings;
        slip = Slip.valueOf(settings.slip);
    }

    @Override
    public void start() {
        orGiveUp(this::open);
    }

    private void open() {
        device = process.device();
        pd = device.allocPd();
        cq = device.createCq(
                slip == Slip.NEVER_POLLS ? 3 : 2 * DEPTH, device.createChannel(ready -> orGiveUp(() -> drain(ready))));
        cq.requestNotify();
        region = (slip == Slip.REGISTERS_IN_OTHER_DOMAIN ? device.allocPd() : pd)
                .regMr(REGION_BYTES, slip == Slip.REGISTERS_READ_ONLY ? Access.REMOTE_READ : ALL);
        newQp();
        next = process.newTimer(() -> orGiveUp(this::post));
        if (settings.server.equals("none")) {
            process.createId(event -> orGiveUp(() -> serve(event))).listen(PORT, 8);
        } else {
            process.createId(event -> orGiveUp(() -> dial(event))).resolveAddr(settings.server, PORT, 2 * SECOND);
        }
    }

    private void newQp() {
        qp = pd.createQp(QpInit.of(QpType.RC, cq, QpCapacity.of(DEPTH, DEPTH)));
        qp.modify(QpAttributes.to(QpState.INIT)
                .set(QpAttr.PKEY_INDEX, 0)
                .set(QpAttr.PORT, device.defaultPort())
                .set(QpAttr.ACCESS_FLAGS, slip == Slip.GRANTS_NO_ACCESS ? 0 : ALL));
    }

    private void serve(CmEvent event) {
        if (event.type() != CmEvent.Type.CONNECT_REQUEST) {
            return;
        }
        if (peer != null) {
            newQp();
        }
        join(event.privateData());
        event.id().accept(introduction(event.id()));
        for (int count = 0; slip != Slip.POSTS_NO_RECEIVE && count < DEPTH; count++) {
            postReceive();
        }
        QueuePair served = qp;
        process.newTimer(() -> orGiveUp(() -> spoil(served))).arm(SECOND);
    }

    private void dial(CmEvent event) {
        switch (event.type()) {
            case ADDR_RESOLVED -> event.id().resolveRoute(2 * SECOND);
            case ROUTE_RESOLVED -> event.id().connect(introduction(event.id()));
            case ESTABLISHED -> {
                join(event.privateData());
                post();
            }
            default -> {}
        }
    }

    private ConnParam introduction(CmId id) {
        QueuePair unused = id.createQp(pd, QpInit.of(QpType.RC, device.createCq(2), QpCapacity.of(1, 1)));
        Gid gid =
                device.gids(device.defaultPort()).get(device.defaultGidIndex()).gid();
        return new ConnParam()
                .privateData(ByteBuffer.allocate(36)
                        .putInt(qp.number() + (slip == Slip.TELLS_WRONG_QPN ? 0x1000 : 0))
                        .putInt(
                                slip == Slip.TELLS_WRONG_LID
                                        ? 999
                                        : device.port(device.defaultPort()).lid())
                        .putLong(gid.prefix())
                        .putLong(gid.guid())
                        .putLong(region.address() + (slip == Slip.TELLS_WRONG_ADDRESS ? REGION_BYTES : 0))
                        .putInt(region.rkey() + (slip == Slip.TELLS_WRONG_KEY ? 0x100_0000 : 0))
                        .array());
    }

    private void join(byte[] introduction) {
        ByteBuffer data = ByteBuffer.wrap(introduction);
        peer = new Peer(
                data.getInt(), data.getInt(), new Gid(data.getLong(), data.getLong()), data.getLong(), data.getInt());
        if (slip == Slip.STAYS_IN_INIT) {
            return;
        }
        int port = device.defaultPort();
        qp.modify(QpAttributes.to(QpState.RTR)
                .path(
                        device.port(port).linkLayer() == LinkLayer.INFINIBAND
                                ? AhAttributes.local(port, peer.lid)
                                : AhAttributes.global(port, 0, peer.gid, device.defaultGidIndex())
                                        .withHopLimit(settings.hopLimit))
                .set(QpAttr.PATH_MTU, settings.mtu)
                .set(QpAttr.DEST_QPN, peer.qpn)
                .set(QpAttr.RQ_PSN, settings.rqPsn)
                .set(QpAttr.MAX_DEST_RD_ATOMIC, settings.rdAtomic)
                .set(QpAttr.MIN_RNR_TIMER, 12));
        qp.modify(QpAttributes.to(QpState.RTS)
                .set(QpAttr.TIMEOUT, 14)
                .set(QpAttr.RETRY_CNT, 6)
                .set(QpAttr.RNR_RETRY, 6)
                .set(QpAttr.SQ_PSN, 0)
                .set(QpAttr.MAX_QP_RD_ATOMIC, settings.rdAtomic));
    }

    private void spoil(QueuePair served) {
        switch (slip) {
            case DESTROYS_QP -> served.destroy();
            case RESETS_QP -> served.modify(QpAttributes.to(QpState.RESET));
            case MOVES_QP_TO_ERR -> served.modify(QpAttributes.to(QpState.ERR));
            case DEREGISTERS -> {
                region.deregister();
                region = pd.regMr(REGION_BYTES, ALL);
            }
            default -> {}
        }
    }

    private void post() {
        if (qp.state() != QpState.RTS && slip != Slip.KEEPS_POSTING) {
            return;
        }
        Sge data = new Sge(
                region.address(), settings.size, region.lkey() + (slip == Slip.USES_WRONG_LKEY ? 0x100_0000 : 0));
        for (; outstanding < settings.depth; outstanding++) {
            qp.postSend(
                    switch (settings.op) {
                        case "send" -> SendRequest.send(0, data);
                        case "read" -> SendRequest.read(0, peer.address, peer.rkey, data);
                        case "add" ->
                            SendRequest.fetchAdd(
                                    0,
                                    peer.address + (slip == Slip.MISALIGNS ? 1 : 0),
                                    peer.rkey,
                                    1,
                                    region.sge(0, Long.BYTES));
                        default -> SendRequest.write(0, peer.address, peer.rkey, data);
                    });
        }
        if (slip == Slip.NEVER_POLLS) {
            outstanding = 0;
        }
        next.arm(100 * MILLISECOND);
    }

    private void postReceive() {
        qp.postRecv(0, region.sge(0, slip == Slip.POSTS_SMALL_RECEIVES ? 100 : REGION_BYTES));
    }

    private void drain(CompletionQueue cq) {
        if (slip == Slip.NEVER_POLLS) {
            return;
        }
        cq.requestNotify();
        for (WorkCompletion done = cq.poll(); done != null; done = cq.poll()) {
            if (done.opcode() != WorkCompletion.Opcode.RECV) {
                outstanding--;
            } else if (done.status() == WcStatus.SUCCESS) {
                postReceive();
            }
        }
    }

    private void orGiveUp(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException refusal) {
            process.report().callFailed(refusal);
            process.report().error();
        }
    }
}
