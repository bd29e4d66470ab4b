package io.rdmasim.sim.ulp.ipoib;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.SharedReceiveQueue;
import io.rdmasim.api.Time;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.host.cm.CmConnection;
import io.rdmasim.sim.host.cm.CmConsumer;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.ulp.CompletionReader;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The RC connections on which an interface receives. They share one SRQ, and a buffer is posted to it again only when
 * its completion is seen.
 */
final class PassiveConnections {
    private static final long MARKER = -1;

    private final IpoibInterface owner;
    private final Driver driver;
    private final long staleAfter;
    private final CompletionReader completions;
    private final SharedReceiveQueue srq;
    private final Mr buffers;
    private final Timer sweep;
    private final Map<Integer, Passive> byQpn = new LinkedHashMap<>();

    PassiveConnections(IpoibInterface owner, IpoibSettings settings) {
        this.owner = owner;
        driver = owner.driver;
        staleAfter = settings.staleAfter();
        completions = new CompletionReader(driver.device(), Integer.MAX_VALUE, this::completed);
        srq = driver.pd().createSrq(settings.receiveQueue(), 1);
        buffers = (Mr) driver.pd().regMr((long) settings.receiveQueue() * Connections.BUFFER_BYTES, Access.LOCAL_WRITE);
        LongStream.range(0, settings.receiveQueue()).forEach(this::post);
        sweep = driver.clock().timer(this::sweep);
        driver.ibDevice().cm().listen(owner.address().serviceId(), this::requested);
    }

    /**
     * Posts a marker send after LAST_WQE_REACHED. The QP completes no more receives, so the marker's completion shows
     * that it is drained (ipoib_cm_start_rx_drain).
     */
    void lastReceiveTaken(QueuePair qp) {
        if (byQpn.containsKey(qp.number())) {
            qp.postSend(SendRequest.send(MARKER));
        }
    }

    void deviceRemoved() {
        driver.ibDevice().cm().stopListening(owner.address().serviceId());
        List.copyOf(byQpn.values()).forEach(Passive::destroy);
    }

    private @Nullable CmConsumer requested(CmConnection connection, CmReq request) {
        owner.log("REQ arrived");
        Passive passive;
        try {
            passive = new Passive(connection);
        } catch (RdmaException noQueuePair) {
            // After ENOMEM ib_cm sends no REJ, so the peer repeats its REQ.
            return null;
        }
        byQpn.put(passive.qp.number(), passive);
        sweepLater();
        return passive;
    }

    private void completed(WorkCompletion completion) {
        Passive from = byQpn.get(completion.qpNumber());
        if (completion.wrId() == MARKER) {
            requireNonNull(from).destroy();
            return;
        }
        Datagram datagram = completion.status() == WcStatus.SUCCESS
                ? Datagram.load(buffers, buffer(completion.wrId()).address(), completion.byteLength())
                : null;
        post(completion.wrId());
        if (from != null) {
            from.lastUsed = driver.clock().now();
        }
        owner.deliver(datagram);
    }

    private void sweep() {
        byQpn.values().stream()
                .filter(each -> driver.clock().now() - each.lastUsed >= staleAfter)
                .toList()
                .forEach(Passive::retire);
        sweepLater();
    }

    private void sweepLater() {
        if (!sweep.isArmed() && byQpn.values().stream().anyMatch(each -> !each.retired)) {
            sweep.arm(Time.plus(staleAfter, staleAfter / 2));
        }
    }

    private void post(long slot) {
        srq.postRecv(slot, buffer(slot));
    }

    private Sge buffer(long slot) {
        return buffers.sge(slot * Connections.BUFFER_BYTES, Connections.BUFFER_BYTES);
    }

    private final class Passive implements CmConsumer {
        final QueuePair qp = driver.pd()
                .createQp(QpInit.of(QpType.RC, completions.cq(), QpCapacity.of(1, 0))
                        .withSrq(srq));
        long lastUsed = driver.clock().now();
        boolean retired;
        private final CmConnection connection;

        Passive(CmConnection connection) {
            this.connection = connection;
            int psn = owner.newPsn();
            Connections.ready(qp, connection, psn);
            driver.worker().busy(0, () -> {
                if (!retired && connection.state().owesRep()) {
                    connection.sendRep(Connections.terms(qp, psn, true), Connections.privateData(owner.address()));
                }
            });
        }

        /**
         * Starts to drain the QP. In ERR it flushes the receive that it was filling, and then raises LAST_WQE_REACHED.
         */
        void retire() {
            if (driver.ibDevice().adapter().has(Quirk.IPOIB_SKIPS_DRAIN)) {
                destroy();
            } else if (!retired) {
                retired = true;
                qp.modify(QpAttributes.to(QpState.ERR));
            }
        }

        void destroy() {
            retired = true;
            byQpn.remove(qp.number());
            connection.destroy();
            qp.destroy();
        }

        @Override
        public void disconnected(boolean timedOut) {
            connection.sendDrep();
            retire();
        }

        @Override
        public void rejected(CmRej reject) {
            retire();
        }

        @Override
        public void replied(CmRep reply) {}

        @Override
        public void established() {}

        @Override
        public void unreachable() {}

        @Override
        public void timewaitEnded() {}
    }
}
