package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SocketListener;
import io.rdmasim.api.Sockets;
import org.jspecify.annotations.Nullable;

/** {@link Server} on stream sockets. */
public final class SocketServer implements App {
    private final AppContext process;
    private final Server.Settings settings;
    private final Sockets.Protocol protocol;
    private @Nullable SocketListener listener;

    public SocketServer(AppContext process, Server.Settings settings, Sockets.Protocol protocol) {
        this.process = process;
        this.settings = settings;
        this.protocol = protocol;
    }

    @Override
    public void start() {
        try {
            listener = process.sockets(protocol)
                    .listen(settings.port(), settings.backlog(), settings.qp().forSockets(), this::accept);
        } catch (RdmaException taken) {
            process.report().callFailed(taken);
            process.report().error();
        }
    }

    private void accept() {
        BlockingSocket client = new BlockingSocket(process, false, (broken, error) -> {});
        if (client.accept(requireNonNull(listener))) {
            process.busy(settings.acceptTime(), () -> echo(client));
        }
    }

    private void echo(BlockingSocket client) {
        client.read(Client.MESSAGE_BYTES, message -> {
            process.report().operation(process.now(), message.length);
            client.write(message, () -> echo(client));
        });
    }
}
