package io.rdmasim.sim.ulp.ipoib;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.host.cm.CmConnection;
import io.rdmasim.sim.host.cm.CmConsumer;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.ulp.CompletionReader;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.PathRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The RC connection on which an interface sends to one neighbour. Any error ends it, and the next packet opens another.
 */
final class ActiveConnection implements CmConsumer {
    // The log shows ib_cm's event numbers and mthca's vendor error codes.
    private static final int REQ_ERROR = 0;
    private static final int TIMEWAIT_EXIT = 9;
    private static final int REJ_RECEIVED = 11;
    private static final int VENDOR_RETRY_EXCEEDED = 0x81;
    private static final int VENDOR_RNR_EXCEEDED = 0x87;

    private final IpoibInterface owner;
    private final LinkAddress peer;
    private final CompletionReader completions;
    private final QueuePair qp;
    private final TxRing ring;
    private final int startingPsn;
    private final List<Datagram> waiting = new ArrayList<>();
    private @Nullable CmConnection connection;
    private boolean open;
    private boolean ended;
    private boolean destroyed;

    /** Throws ENOMEM if the adapter has no queue pair left. */
    ActiveConnection(IpoibInterface owner, LinkAddress peer, PathRecord path) {
        this.owner = owner;
        this.peer = peer;
        Driver driver = owner.driver;
        completions = new CompletionReader(driver.device(), TxRing.SLOTS, this::completed);
        qp = completions.createSoleQp(cq ->
                driver.pd().createQp(QpInit.of(QpType.RC, cq, QpCapacity.of(TxRing.SLOTS, 0))));
        ring = new TxRing(driver.pd(), qp, Connections.BUFFER_BYTES);
        startingPsn = owner.newPsn();
        driver.worker().busy(0, () -> request(path));
    }

    void send(Datagram datagram) {
        if (open) {
            ring.send(datagram, SendRequest::send);
        } else if (waiting.size() < PathTable.MOST_WAITING) {
            waiting.add(datagram);
        }
    }

    /** Ends the connection because its neighbour entry has been removed. */
    void reap() {
        owner.log("Reap connection for gid %s", LinkAddress.inFull(peer.gid()));
        end();
    }

    void destroy() {
        if (destroyed) {
            return;
        }
        destroyed = true;
        ended = true;
        owner.log("Destroy active connection 0x%x head 0x%x tail 0x%x", qp.number(), ring.head(), ring.tail());
        if (connection != null) {
            connection.destroy();
        }
        qp.destroy();
        completions.close();
        ring.close();
    }

    @Override
    public void replied(CmRep reply) {
        if (ended) {
            return;
        }
        owner.log("REP received.");
        CmConnection replied = requireNonNull(connection);
        Connections.ready(qp, replied, startingPsn);
        replied.sendRtu();
        owner.driver.recorder().count(Counter.IPOIB_CONNECTIONS);
        owner.driver.worker().busy(0, () -> {
            open = !ended;
            if (open) {
                waiting.forEach(this::send);
            }
            waiting.clear();
        });
    }

    @Override
    public void established() {}

    @Override
    public void rejected(CmRej reject) {
        failed(REJ_RECEIVED);
    }

    @Override
    public void unreachable() {
        failed(REQ_ERROR);
    }

    /**
     * Answers the peer's DREQ. The connection stays in use until its timewait ends or a send fails
     * (ipoib_cm_tx_handler).
     */
    @Override
    public void disconnected(boolean timedOut) {
        owner.log("DREQ received.");
        requireNonNull(connection).sendDrep();
    }

    @Override
    public void timewaitEnded() {
        failed(TIMEWAIT_EXIT);
    }

    private void request(PathRecord path) {
        if (!ended) {
            owner.log(
                    "Request connection 0x%x for gid %s qpn 0x%x",
                    qp.number(), LinkAddress.inFull(peer.gid()), peer.qpn());
            connection = owner.driver
                    .ibDevice()
                    .cm()
                    .connect(
                            path.forService(peer.serviceId()),
                            Connections.terms(qp, startingPsn, false),
                            Connections.privateData(owner.address()),
                            this);
        }
    }

    private void completed(WorkCompletion completion) {
        WcStatus status = completion.status();
        if (status != WcStatus.SUCCESS && status != WcStatus.WR_FLUSH_ERR) {
            int vendor = status == WcStatus.RETRY_EXC_ERR
                    ? VENDOR_RETRY_EXCEEDED
                    : status == WcStatus.RNR_RETRY_EXC_ERR ? VENDOR_RNR_EXCEEDED : 0;
            owner.log(
                    "failed cm send event (status=%d, wrid=%d vend_err %x)",
                    status.number(), completion.wrId(), vendor);
            end();
        }
        ring.completed();
    }

    private void failed(int event) {
        owner.log("CM error %d.", event);
        end();
    }

    /**
     * Stops using the connection. A separate task destroys it, after the time that the task takes to wake up
     * (ipoib_cm_destroy_tx).
     */
    private void end() {
        if (!ended) {
            ended = true;
            ring.dropBacklog();
            owner.connectionEnded(peer, this);
            owner.driver.clock().after(owner.driver.ibDevice().cpu().time(Cost.WAKE_UP), this::destroy);
        }
    }
}
