package io.rdmasim.sim.ulp.nvmeof;

import io.rdmasim.api.CmId;
import io.rdmasim.api.Device;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SharedReceiveQueue;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.ulp.CompletionReader;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What all of a target's queues on one device share. */
final class PollGroup {
    private record Shared(SharedReceiveQueue srq, Capsules capsules) {}

    final ProtectionDomain pd;

    private final Device device;
    private final CompletionReader completions;
    private final @Nullable Shared shared;
    private final Map<Integer, TargetQueue> byQpn = new TreeMap<>();

    PollGroup(Device device, int sharedReceives) {
        this.device = device;
        pd = device.allocPd();
        completions = new CompletionReader(device, Integer.MAX_VALUE, this::completed);
        SharedReceiveQueue srq = sharedReceives == 0 ? null : pd.createSrq(sharedReceives, 1);
        shared = srq == null ? null : new Shared(srq, new Capsules(pd, sharedReceives, srq::postRecv));
    }

    boolean isOn(Device other) {
        return device == other;
    }

    /** Returns the command buffers of the SRQ, or null if each queue has its own. */
    @Nullable
    Capsules sharedCapsules() {
        return shared == null ? null : shared.capsules;
    }

    /**
     * Creates a queue's QP. Its send queue holds four requests per command: each needs a READ or a WRITE and a SEND,
     * and these may not have completed when the next command arrives.
     */
    QueuePair add(TargetQueue queue, CmId id, int depth) {
        QpInit init = QpInit.of(QpType.RC, completions.cq(), QpCapacity.of(4 * depth, 2 * depth));
        QueuePair qp = id.createQp(pd, shared == null ? init : init.withSrq(shared.srq));
        byQpn.put(qp.number(), queue);
        return qp;
    }

    void remove(QueuePair qp) {
        byQpn.remove(qp.number());
    }

    /** Posts a buffer to the SRQ again after the queue that took it has closed. */
    void giveBack(long wrId) {
        try {
            if (shared != null) {
                shared.capsules.post(wrId);
            }
        } catch (RdmaException removed) {
            // The shared queue has gone with the adapter.
        }
    }

    private void completed(WorkCompletion completion) {
        TargetQueue queue = byQpn.get(completion.qpNumber());
        if (queue != null) {
            queue.completed(completion);
        } else if (Capsules.isReceive(completion.wrId())) {
            giveBack(completion.wrId());
        }
    }
}
