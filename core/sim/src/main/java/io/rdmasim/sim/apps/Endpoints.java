package io.rdmasim.sim.apps;

import io.rdmasim.api.Access;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WorkCompletion;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A process's queue pairs, with the protection domain and the completion queue that they share on each device. */
final class Endpoints {
    /** How a program waits for its completions. */
    enum Style {
        /** It sleeps on a completion channel, as servers do. */
        SLEEPING,
        /** It spins on its queue, as perftest does. */
        SPINNING,
        /** Like ibv_rc_pingpong: each queue pair has a queue to itself, which is spun on, and grants no remote access. */
        PINGPONG
    }

    final AppContext process;
    QpOptions options;

    private final QpType type;
    private final Style style;
    private final Int2ObjectHashMap<Consumer<WorkCompletion>> owners = new Int2ObjectHashMap<>();
    private @Nullable Shared shared;

    private record Shared(Device device, ProtectionDomain pd, CompletionQueue cq) {}

    Endpoints(AppContext process, QpType type, QpOptions options) {
        this(process, type, options, Style.SLEEPING);
    }

    Endpoints(AppContext process, QpType type, QpOptions options, Style style) {
        this.style = style;
        this.process = process;
        this.type = type;
        this.options = options;
    }

    /** Gives each request to a new {@link PassiveSide}. A port that is taken counts as the app's error. */
    void listen(int port, int backlog, Function<CmEvent, PassiveSide> answerers) {
        try {
            CmId listener = process.events()
                    .createId(
                            options.portSpace(),
                            request -> answerers.apply(request).answer());
            listener.bindAddr(process.address());
            listener.listen(port, backlog);
        } catch (RdmaException e) {
            process.report().error();
        }
    }

    /** The queue pair is in INIT. */
    Endpoint open(CmId id, int sendDepth, int receiveDepth, Consumer<WorkCompletion> owner) {
        Shared on = onPresentDevice();
        boolean plain = style == Style.PINGPONG;
        OwnQueue own = plain ? new OwnQueue(on.device, sendDepth + receiveDepth, owner) : null;
        QpInit init = QpInit.of(type, own == null ? on.cq : own.cq, QpCapacity.of(sendDepth, receiveDepth));
        Endpoint endpoint =
                new Endpoint(on.pd, options.manual() == null ? id.createQp(on.pd, init) : on.pd.createQp(init), own);
        if (options.manual() != null) {
            try {
                endpoint.bringUpByHand(new ManualLink(
                        process, endpoint.qp(), type, options, plain ? 0 : Access.REMOTE_WRITE | Access.REMOTE_READ));
            } catch (RdmaException e) {
                endpoint.close();
                throw e;
            }
        }
        owners.put(endpoint.qp().number(), owner);
        return endpoint;
    }

    /** Completions that the queue pair left behind are skipped. */
    void close(Endpoint endpoint) {
        owners.remove(endpoint.qp().number());
        endpoint.close();
    }

    /** A device that has been removed took its objects with it. */
    private Shared onPresentDevice() {
        Device device = process.device();
        if (shared == null || shared.device != device) {
            int depth = device.attributes().maxCqe();
            CompletionQueue cq = style == Style.SLEEPING
                    ? device.createCq(depth, device.createChannel(this::drain))
                    : device.createPolledCq(depth, this::drain);
            cq.requestNotify();
            shared = new Shared(device, device.allocPd(), cq);
        }
        return shared;
    }

    /** Re-arming comes first, so that no completion can slip in unannounced. */
    private void drain(CompletionQueue cq) {
        cq.requestNotify();
        for (WorkCompletion completion = cq.poll(); completion != null; completion = cq.poll()) {
            Consumer<WorkCompletion> owner = owners.get(completion.qpNumber());
            if (owner != null) {
                owner.accept(completion);
            }
        }
    }
}
