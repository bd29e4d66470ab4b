package io.rdmasim.sim.apps;

import io.rdmasim.api.Access;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WorkCompletion;

/** Accepts every connection and echoes what it receives. */
public final class Server implements App {
    /** The depth of the send queue, which leaves room for echoes whose acknowledgements are late. */
    private static final int SEND_DEPTH = 16;

    /** {@code acceptTime} is the work between making a connection's queue pair and accepting it. */
    public record Settings(int port, int backlog, long acceptTime, QpOptions qp) {}

    private final AppContext process;
    private final Endpoints endpoints;
    private Settings settings;

    public Server(AppContext process, Settings settings) {
        this.process = process;
        this.settings = settings;
        endpoints = new Endpoints(process, QpType.RC, settings.qp);
    }

    @Override
    public void start() {
        endpoints.listen(settings.port, settings.backlog, Echoer::new);
    }

    /** Uses the settings of {@code other} for later requests. The port and the backlog do not change. */
    public void retune(Server other) {
        settings = other.settings;
        endpoints.options = settings.qp;
    }

    private final class Echoer extends PassiveSide {
        Echoer(PassiveSide.Request request) {
            super(endpoints, request, settings.acceptTime);
        }

        @Override
        void prepare() {
            MemoryRegion buffer = open(SEND_DEPTH, 1).register(Client.MESSAGE_BYTES, Access.LOCAL_WRITE);
            endpoint().qp().postRecv(0, buffer.sge(0, Client.MESSAGE_BYTES));
        }

        /** One buffer serves both ways: the client sends nothing more until it has the echo. */
        @Override
        void completed(WorkCompletion completion) {
            if (completion.opcode() == WorkCompletion.Opcode.RECV) {
                Endpoint endpoint = endpoint();
                endpoint.qp().postRecv(0, endpoint.buffer().sge(0, Client.MESSAGE_BYTES));
                endpoint.qp().postSend(SendRequest.send(1, endpoint.buffer().sge(0, completion.byteLength())));
                process.report().operation(process.now(), completion.byteLength());
            }
        }
    }
}
