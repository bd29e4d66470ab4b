package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.CmId;
import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The passive side of one connection, from its request to its end. */
abstract class PassiveSide implements Endpoints.Owner, CmEventHandler {
    /** A client's request, which has come either through an id of rdma_cm or on a channel. */
    record Request(ByteBuffer data, @Nullable CmId id, OutOfBand.@Nullable Channel channel) {}

    private final Endpoints endpoints;
    private final @Nullable CmId id;
    private final OutOfBand.@Nullable Channel channel;
    private final long acceptTime;
    private final @Nullable QpAddress peer;
    private @Nullable Endpoint endpoint;
    private boolean established;

    /** {@code acceptTime} is the work between making the queue pair and accepting. Afterwards the request's data is at the app's own part. */
    PassiveSide(Endpoints endpoints, Request request, long acceptTime) {
        this.endpoints = endpoints;
        this.acceptTime = acceptTime;
        id = request.id;
        channel = request.channel;
        peer = channel == null ? null : QpAddress.read(request.data);
    }

    /** Calls {@link #open}, and posts the first receives. */
    abstract void prepare();

    /** A work request has succeeded. */
    abstract void completed(WorkCompletion completion);

    byte[] privateData() {
        return new byte[0];
    }

    void accepted() {}

    /** The connection is about to be closed because of this failed work request. */
    void failed(WorkCompletion completion) {}

    /** The connection is about to be closed, as the peer has asked. */
    void disconnected() {}

    /** Makes the queue pair and then accepts. Either step fails with EINVAL if the client has given up meanwhile. */
    final void answer() {
        orClose(() -> {
            if (id != null) {
                id.setHandler(this);
                endpoints.options.applyTo(id);
            }
            prepareOrCount();
            endpoints.process.busy(acceptTime, () -> orClose(this::accept));
        });
    }

    final Endpoint open(int sendDepth, int receiveDepth) {
        endpoint = endpoints.open(id, sendDepth, receiveDepth, this);
        return endpoint;
    }

    final Endpoint endpoint() {
        return requireNonNull(endpoint);
    }

    /** Returns the id of a connection that rdma_cm makes. */
    final CmId id() {
        return requireNonNull(id);
    }

    /** A request for which the machine has no queue pair or memory counts as the app's error. */
    private void prepareOrCount() {
        try {
            prepare();
        } catch (RdmaException refusal) {
            if (refusal.errno() == Errno.ENOMEM) {
                endpoints.process.print(String.valueOf(refusal.getMessage()));
                endpoints.process.report().error();
            }
            throw refusal;
        }
    }

    private void accept() {
        if (peer == null) {
            id().accept(endpoints.options.connParam().privateData(privateData()));
            accepted();
        } else {
            endpoints.connectByHand(endpoint(), peer, true, this::introduce, refusal -> {
                endpoints.process.report().callFailed(refusal);
                close(false);
            });
        }
    }

    private void introduce() {
        requireNonNull(channel).send(endpoint().introduction(privateData()));
        channel.close();
        accepted();
    }

    @Override
    public final void onRemoval() {
        close(false);
    }

    @Override
    public final void onCompletion(WorkCompletion completion) {
        if (completion.status() == WcStatus.SUCCESS) {
            orClose(() -> completed(completion));
        } else {
            failed(completion);
            close(established);
        }
    }

    @Override
    public final void onEvent(CmEvent event) {
        switch (event.type()) {
            case ESTABLISHED -> established = true;
            case DISCONNECTED ->
                orClose(() -> {
                    disconnected();
                    close(false);
                });
            // It is the client that connects again.
            case ADDR_CHANGE -> {}
            default -> close(false);
        }
    }

    private void orClose(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException e) {
            endpoints.process.report().callFailed(e);
            close(established);
        }
    }

    private void close(boolean tellPeer) {
        if (channel != null) {
            channel.close();
        } else if (tellPeer) {
            Disconnector.gracefully(id(), () -> {});
        } else {
            id().destroy();
        }
        if (endpoint != null) {
            endpoints.close(endpoint);
        }
    }
}
