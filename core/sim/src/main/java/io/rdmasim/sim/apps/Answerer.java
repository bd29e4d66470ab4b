package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import org.jspecify.annotations.Nullable;

/** The passive side of one connection, from its request to its end. */
abstract class Answerer {
    private final Endpoints endpoints;
    private final CmId id;
    private @Nullable Endpoint endpoint;
    private boolean established;

    Answerer(Endpoints endpoints, CmId id) {
        this.endpoints = endpoints;
        this.id = id;
    }

    /** Makes the queue pair and posts its receives. */
    abstract Endpoint prepare(Endpoints from, CmId requested);

    abstract byte[] privateData();

    abstract void received(WorkCompletion completion);

    /** Either step fails with EINVAL if the client has given up meanwhile. */
    final void answer(AppContext process, QpOptions qp, long acceptTime) {
        id.setHandler(this::onEvent);
        qp.applyTo(id);
        try {
            endpoint = prepare(endpoints, id);
        } catch (RdmaException e) {
            close(false);
            return;
        }
        process.busy(acceptTime, () -> orClose(() -> id.accept(qp.connParam(privateData()))));
    }

    final Endpoint endpoint() {
        return requireNonNull(endpoint);
    }

    final void onCompletion(WorkCompletion completion) {
        if (completion.status() != WcStatus.SUCCESS) {
            close(established);
        } else if (completion.opcode() != WorkCompletion.Opcode.SEND) {
            orClose(() -> received(completion));
        }
    }

    private void onEvent(CmEvent event) {
        if (event.type() == CmEvent.Type.ESTABLISHED) {
            established = true;
        } else {
            close(false);
        }
    }

    private void orClose(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException e) {
            close(established);
        }
    }

    private void close(boolean tellPeer) {
        if (tellPeer) {
            Hangup.gracefully(id);
        } else {
            id.destroy();
        }
        if (endpoint != null) {
            endpoints.close(endpoint);
        }
    }
}
