package io.rdmasim.sim.linux.ucma;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.host.ProgramConnections;
import io.rdmasim.sim.host.rdmacm.UserId;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.wire.TransportAddress;
import org.jspecify.annotations.Nullable;

/** Tells the run's results what becomes of an id's connection. As for Java apps, only the active side reports. */
final class ConnectionTracker {
    private final UserId id;
    private final ProgramConnections connections;
    private ProgramConnections.@Nullable Attempt attempt;
    private boolean replied;

    ConnectionTracker(UserId id, ProgramConnections connections) {
        this.id = id;
        this.connections = connections;
    }

    /** An attempt begins with the REQ, because libraries also resolve addresses only to find out which adapter to use. */
    void connecting() {
        attempt = begin();
    }

    void failedEarly(Ending why) {
        ProgramConnections.Attempt early = begin();
        if (early != null) {
            early.ended(why);
        }
    }

    /** The program has sent its RTU. */
    void established() {
        if (attempt != null) {
            attempt.established();
            Qp qp = id.qp();
            if (qp != null) {
                qp.onFailure(() -> end(Ending.COMPLETION_ERROR));
                qp.onGivenUp(() -> end(Ending.TIMEOUT));
            }
        }
    }

    /** A call has failed. Between the reply and the RTU, librdmacm turns that into CONNECT_ERROR. */
    void callFailed() {
        if (replied && attempt != null && !attempt.isUp()) {
            end(Ending.CONNECT_ERROR);
        }
    }

    void eventRead(CmEvent.Type type) {
        switch (type) {
            case ADDR_ERROR -> failedEarly(Ending.ADDR_ERROR);
            case ROUTE_ERROR -> failedEarly(Ending.ROUTE_ERROR);
            case CONNECT_RESPONSE -> replied = true;
            case UNREACHABLE -> end(Ending.UNREACHABLE);
            case REJECTED -> end(Ending.REJECTED);
            case DISCONNECTED -> end(Ending.DISCONNECTED);
            case DEVICE_REMOVAL -> end(Ending.DEVICE_REMOVAL);
            default -> {}
        }
    }

    /** The program disconnects or destroys the id. If its sends have stalled, it has given the connection up. */
    void closing() {
        Qp qp = id.qp();
        if (id.isDeviceRemoved()) {
            end(Ending.DEVICE_REMOVAL);
        } else if (qp != null && qp.queues().stalledFor(qp.adapter().clock().now()) > 0) {
            end(Ending.TIMEOUT);
        } else if (attempt != null) {
            attempt.closed();
        }
    }

    /**
     * The id's file has been released, which usually means that its process has ended. The connection counts as closed only
     * after the present event, because it is lost if the program turns out to have failed.
     */
    void abandoned(Clock clock) {
        if (id.isDeviceRemoved()) {
            end(Ending.DEVICE_REMOVAL);
        } else if (attempt != null) {
            clock.after(0, attempt::closed);
        }
    }

    private ProgramConnections.@Nullable Attempt begin() {
        TransportAddress destination = id.route().destination();
        return destination != null && id.common().isForConnection()
                ? connections.begin(id.common(), destination)
                : null;
    }

    private void end(Ending why) {
        if (attempt != null) {
            attempt.ended(why);
        }
    }
}
