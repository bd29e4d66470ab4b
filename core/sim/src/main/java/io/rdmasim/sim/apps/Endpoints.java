package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.PortSpace;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A process's queue pairs on one adapter, with the protection domain and the completion queue that they share. */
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

    /** Whoever uses a queue pair. */
    interface Owner {
        void onCompletion(WorkCompletion completion);

        /** The device of a queue pair that is connected by hand has been removed. rdma_cm tells the owners of the others. */
        void onRemoval();
    }

    final AppContext process;

    /** The address of the adapter that rdma_cm is to use. */
    final String address;

    QpOptions options;

    private final QpType type;
    private final Style style;
    private final Int2ObjectHashMap<Owner> owners = new Int2ObjectHashMap<>();
    /** The queue pairs that are connected by hand. */
    private final Map<Endpoint, Owner> byHand = new LinkedHashMap<>();

    private @Nullable Shared shared;
    private @Nullable OutOfBand outOfBand;

    /** The capacity of the latest queue pair. Most queue pairs have the same, and share this object to save memory. */
    private @Nullable QpCapacity capacity;

    private record Shared(Device device, ProtectionDomain pd, CompletionQueue cq) {}

    Endpoints(AppContext process, QpType type, QpOptions options) {
        this(process, type, options, Style.SLEEPING);
    }

    Endpoints(AppContext process, QpType type, QpOptions options, Style style) {
        this(process, process.address(), type, options, style);
    }

    /** Only rdma_cm can use another adapter than the process's usual one. */
    Endpoints(AppContext process, String address, QpType type, QpOptions options, Style style) {
        this.address = address;
        this.style = style;
        this.process = process;
        this.type = type;
        this.options = options;
    }

    /** Gives each request to a new {@link PassiveSide}. A port that is taken counts as the app's error. */
    void listen(int port, int backlog, Function<PassiveSide.Request, PassiveSide> answerers) {
        try {
            if (options.manual() != null) {
                outOfBand()
                        .listen(
                                port,
                                (channel, message) -> answerers
                                        .apply(new PassiveSide.Request(ByteBuffer.wrap(message), null, channel))
                                        .answer());
                return;
            }
            CmId listener = process.events()
                    .createId(
                            PortSpace.TCP,
                            event -> answerers
                                    .apply(new PassiveSide.Request(
                                            ByteBuffer.wrap(event.privateData()), event.id(), null))
                                    .answer());
            listener.bindAddr(address);
            listener.listen(port, backlog);
        } catch (RdmaException e) {
            process.report().callFailed(e);
            process.report().error();
        }
    }

    OutOfBand outOfBand() {
        if (outOfBand == null) {
            outOfBand = requireNonNull(options.manual()).outOfBand().apply(process);
        }
        return outOfBand;
    }

    /** Makes a queue pair in INIT. {@code id} is null if it is connected by hand. */
    Endpoint open(@Nullable CmId id, int sendDepth, int receiveDepth, Owner owner) {
        Shared on = sharedOn(id == null ? process.device() : id.device());
        boolean plain = style == Style.PINGPONG;
        OwnQueue own = plain ? new OwnQueue(on.device, sendDepth + receiveDepth, owner::onCompletion) : null;
        if (capacity == null || capacity.maxSend() != sendDepth || capacity.maxRecv() != receiveDepth) {
            capacity = QpCapacity.of(sendDepth, receiveDepth);
        }
        QpInit init = QpInit.of(type, own == null ? on.cq : own.cq, capacity);
        Endpoint endpoint;
        try {
            endpoint = new Endpoint(on.pd, id != null ? id.createQp(on.pd, init) : on.pd.createQp(init), own);
        } catch (RdmaException refused) {
            if (own != null) {
                own.close();
            }
            throw refused;
        }
        if (id == null) {
            try {
                endpoint.bringUpByHand(new ManualLink(
                        process, endpoint.qp(), type, options, plain ? 0 : Access.REMOTE_WRITE | Access.REMOTE_READ));
            } catch (RdmaException e) {
                endpoint.close();
                throw e;
            }
            byHand.put(endpoint, owner);
        }
        owners.put(endpoint.qp().number(), owner);
        return endpoint;
    }

    /**
     * Brings a queue pair to RTS by hand, and then runs {@code then}, or else {@code failed}. Neither runs if the endpoint is
     * closed while the path is looked up.
     */
    void connectByHand(
            Endpoint endpoint, QpAddress peer, boolean asServer, Runnable then, Consumer<RdmaException> failed) {
        ManualLink link = endpoint.link();
        link.setPeer(peer);
        outOfBand().awaitPath(link.path(), endpoint.qp().number(), failure -> {
            if (!byHand.containsKey(endpoint)) {
                return;
            }
            try {
                if (failure.isPresent()) {
                    throw failure.get();
                }
                link.connect(asServer);
                then.run();
            } catch (RdmaException e) {
                failed.accept(e);
            }
        });
    }

    /** Returns the device of the latest queue pair. */
    Device device() {
        return requireNonNull(shared).device;
    }

    /** Destroys a queue pair. The completions that it leaves behind are skipped. */
    void close(Endpoint endpoint) {
        owners.remove(endpoint.qp().number());
        byHand.remove(endpoint);
        endpoint.close();
    }

    /** A device that has been removed took its objects with it. */
    private Shared sharedOn(Device device) {
        if (shared == null || shared.device != device) {
            int depth = device.attributes().maxCqe();
            CompletionQueue cq = style == Style.SLEEPING
                    ? device.createCq(depth, device.createChannel(this::drain))
                    : device.createPolledCq(depth, this::drain);
            cq.requestNotify();
            shared = new Shared(device, device.allocPd(), cq);
            if (options.manual() != null) {
                device.onAsyncEvent(event -> {
                    if (event.type() == AsyncEvent.Type.DEVICE_FATAL) {
                        List.copyOf(byHand.values()).forEach(Owner::onRemoval);
                    }
                });
            }
        }
        return shared;
    }

    /** Re-arming comes first, so that no completion can slip in unannounced. */
    private void drain(CompletionQueue cq) {
        cq.requestNotify();
        for (WorkCompletion completion = cq.poll(); completion != null; completion = cq.poll()) {
            Owner owner = owners.get(completion.qpNumber());
            if (owner != null) {
                owner.onCompletion(completion);
            }
        }
    }
}
