package io.rdmasim.local;

import io.rdmasim.api.Access;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WorkCompletion;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A queue pair on a host of a {@link Rig}, with its memory, brought up by hand. */
final class Peer {
    static final int MTU = 1024;
    static final int QKEY = 0x1234;

    final String host;
    final QueuePair qp;
    final MemoryRegion memory;
    final int lid;

    private final Rig rig;
    private final CompletionQueue cq;

    Peer(Rig rig, String host, QpType type) {
        this(rig, host, type, 1000);
    }

    Peer(Rig rig, String host, QpType type, int cqDepth) {
        this.rig = rig;
        this.host = host;
        Device device = rig.call(host, AppContext::device);
        ProtectionDomain pd = device.allocPd();
        cq = device.createCq(cqDepth, () -> {});
        lid = device.lid(device.defaultPort());
        memory = rig.call(host, process -> pd.regMr(1 << 22, Access.LOCAL_WRITE | Access.REMOTE_WRITE));
        qp = rig.call(host, process -> pd.createQp(new QpInit(type, cq, cq, 100, 100)));
    }

    /** Both ends start at this PSN. */
    void connect(Peer other, int psn, int timeout, int retries, int rnrRetries) {
        rig.in(host, () -> {
            qp.modify(QpAttributes.to(QpState.INIT)
                    .set(QpAttr.PORT, 1)
                    .set(QpAttr.PKEY_INDEX, 0)
                    .set(QpAttr.ACCESS_FLAGS, Access.REMOTE_WRITE));
            qp.modify(QpAttributes.to(QpState.RTR)
                    .set(QpAttr.AV, other.lid)
                    .set(QpAttr.PATH_MTU, MTU)
                    .set(QpAttr.DEST_QPN, other.qp.number())
                    .set(QpAttr.RQ_PSN, psn)
                    .set(QpAttr.MAX_DEST_RD_ATOMIC, 0)
                    .set(QpAttr.MIN_RNR_TIMER, 24));
            qp.modify(QpAttributes.to(QpState.RTS)
                    .set(QpAttr.SQ_PSN, psn)
                    .set(QpAttr.TIMEOUT, timeout)
                    .set(QpAttr.RETRY_CNT, retries)
                    .set(QpAttr.RNR_RETRY, rnrRetries)
                    .set(QpAttr.MAX_QP_RD_ATOMIC, 0));
        });
    }

    void readyForDatagrams() {
        rig.in(host, () -> {
            qp.modify(QpAttributes.to(QpState.INIT)
                    .set(QpAttr.PORT, 1)
                    .set(QpAttr.PKEY_INDEX, 0)
                    .set(QpAttr.QKEY, QKEY));
            qp.modify(QpAttributes.to(QpState.RTR));
            qp.modify(QpAttributes.to(QpState.RTS).set(QpAttr.SQ_PSN, 0));
        });
    }

    void post(SendRequest request) {
        rig.in(host, () -> qp.postSend(request));
    }

    void send(long wrId, int length) {
        post(SendRequest.send(wrId, memory.sge(0, length)));
    }

    void receive(long wrId, long offset, int length) {
        rig.in(host, () -> qp.postRecv(wrId, memory.sge(offset, length)));
    }

    List<WorkCompletion> poll() {
        return Stream.generate(cq::poll).takeWhile(Objects::nonNull).toList();
    }

    /** The completions as "wr_id STATUS". */
    List<String> statuses() {
        return poll().stream()
                .map(completion -> completion.wrId() + " " + completion.status())
                .toList();
    }
}
