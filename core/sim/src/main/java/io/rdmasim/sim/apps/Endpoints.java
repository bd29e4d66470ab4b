package io.rdmasim.sim.apps;

import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.WorkCompletion;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;

/** A process's queue pairs, with the one protection domain and completion queue that they share. */
final class Endpoints {
    private final ProtectionDomain pd;
    private final CompletionQueue cq;
    private final Int2ObjectHashMap<Consumer<WorkCompletion>> owners = new Int2ObjectHashMap<>();

    Endpoints(Device device) {
        pd = device.allocPd();
        cq = device.createCq(Device.MAX_CQ_DEPTH, this::drain);
        cq.requestNotify();
    }

    Endpoint open(CmId id, int sendDepth, long bufferBytes, int access, Consumer<WorkCompletion> owner) {
        QueuePair qp = id.createQp(pd, new QpInit(QpType.RC, cq, cq, sendDepth, 1));
        owners.put(qp.number(), owner);
        return new Endpoint(qp, pd.regMr(bufferBytes, access));
    }

    /** Completions that the queue pair left behind are skipped. */
    void close(Endpoint endpoint) {
        owners.remove(endpoint.qp().number());
        endpoint.qp().destroy();
        endpoint.buffer().deregister();
    }

    /** Re-arming comes first, so that no completion can slip in unannounced. */
    private void drain() {
        cq.requestNotify();
        for (WorkCompletion completion = cq.poll(); completion != null; completion = cq.poll()) {
            Consumer<WorkCompletion> owner = owners.get(completion.qpNumber());
            if (owner != null) {
                owner.accept(completion);
            }
        }
    }
}
