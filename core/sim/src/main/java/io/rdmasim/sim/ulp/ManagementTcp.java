package io.rdmasim.sim.ulp;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.inet.PortTable;
import io.rdmasim.sim.host.inet.TcpConnection;
import io.rdmasim.sim.host.inet.TcpListener;
import io.rdmasim.sim.host.inet.TcpOptions;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.function.Consumer;

/** The TCP calls by which a built-in app uses the management network, from the address of its process's adapter. */
public final class ManagementTcp {
    /** The real tools set SO_REUSEADDR. */
    private static final PortTable.Sharing REUSE_ADDRESS = new PortTable.Sharing(true, false, false);

    private ManagementTcp() {}

    /** Listens until the process exits, and passes on each connection on the process's thread. Throws EADDRINUSE. */
    public static void listen(AppProcess process, int port, TcpOptions options, Consumer<TcpConnection> onConnection) {
        Acceptor acceptor = new Acceptor(process, bind(process, port), options, onConnection);
        process.onExit(acceptor::close);
        process.tcpListening(port);
    }

    /** Begins to connect from an ephemeral port. */
    public static TcpConnection connect(AppProcess process, TransportAddress server, TcpOptions options) {
        PortTable.Binding binding = bind(process, 0);
        try {
            return process.ibDevice().tcp().connect(binding, server, options);
        } finally {
            binding.release();
        }
    }

    public static TransportAddress addressOf(AppProcess process, String host, int port) {
        return new TransportAddress(requireNonNull(process.ibDevice().addressOf(host)), port);
    }

    private static PortTable.Binding bind(AppProcess process, int port) {
        return process.ibDevice().tcp().ports().bind(addressOf(process, process.address(), port), REUSE_ADDRESS);
    }

    private static final class Acceptor {
        private final PortTable.Binding binding;
        private final Consumer<TcpConnection> onConnection;
        private final TcpListener listener;

        Acceptor(
                AppProcess process,
                PortTable.Binding binding,
                TcpOptions options,
                Consumer<TcpConnection> onConnection) {
            this.binding = binding;
            this.onConnection = onConnection;
            listener = process.ibDevice()
                    .tcp()
                    .listen(binding, options, () -> process.thread().post(this::accept));
        }

        private void accept() {
            onConnection.accept(listener.accept());
        }

        void close() {
            listener.close();
            binding.release();
        }
    }
}
