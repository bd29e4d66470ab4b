package io.rdmasim.sim.apps;

import io.rdmasim.api.Access;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmId;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WorkCompletion;

/** Accepts every connection and echoes what it receives. */
public final class Server implements App {
    /** Room for echoes whose acknowledgements are late. */
    private static final int SEND_DEPTH = 16;

    /** {@code acceptTime} is the work between making a connection's queue pair and accepting it. */
    public record Settings(int port, int backlog, long acceptTime, QpOptions qp) {}

    private final AppContext process;
    private final Settings settings;
    private final Endpoints endpoints;

    public Server(AppContext process, Settings settings) {
        this.process = process;
        this.settings = settings;
        endpoints = new Endpoints(process.device());
    }

    @Override
    public void start() {
        CmId listener =
                process.createId(request -> new Echoer(request.id()).answer(process, settings.qp, settings.acceptTime));
        try {
            listener.listen(settings.port, settings.backlog);
        } catch (RdmaException e) {
            process.report().error();
        }
    }

    private final class Echoer extends Answerer {
        Echoer(CmId id) {
            super(endpoints, id);
        }

        @Override
        Endpoint prepare(Endpoints from, CmId requested) {
            Endpoint endpoint =
                    from.open(requested, SEND_DEPTH, Client.MESSAGE_BYTES, Access.LOCAL_WRITE, this::onCompletion);
            endpoint.qp().postRecv(0, endpoint.buffer().sge(0, Client.MESSAGE_BYTES));
            return endpoint;
        }

        @Override
        byte[] privateData() {
            return new byte[0];
        }

        /** One buffer serves both ways: the client sends nothing more until it has the echo. */
        @Override
        void received(WorkCompletion completion) {
            Endpoint endpoint = endpoint();
            endpoint.qp().postRecv(0, endpoint.buffer().sge(0, Client.MESSAGE_BYTES));
            endpoint.qp().postSend(SendRequest.send(1, endpoint.buffer().sge(0, completion.byteLength())));
            process.report().operation(process.now(), completion.byteLength());
        }
    }
}
