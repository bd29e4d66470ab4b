package io.rdmasim.sim.host.inet;

import static io.rdmasim.api.Time.MICROSECOND;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.wire.ManagementSegment;
import io.rdmasim.sim.wire.ManagementSegment.Flow;
import io.rdmasim.sim.wire.TransportAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The TCP of one boot of a machine: its ports, listeners and connections. */
public final class TcpStack {
    /** What a segment takes through the loopback interface. */
    private static final long LOOPBACK_LATENCY = 5 * MICROSECOND;
    /** The network has no rate, so only this bounds the memory that a machine's segments take on their way. */
    private static final int MAX_IN_FLIGHT = 16 << 20;

    private final Node node;
    private final long latency;
    private final Clock clock;
    private final Routes routes;
    private final PortTable ports;
    private final SocketMemory memory = new SocketMemory();
    private final Map<Integer, List<TcpListener>> listeners = new TreeMap<>();
    /** By the flow on which they send. */
    private final Map<Flow, TcpConnection> connections = new LinkedHashMap<>();

    private long nextIncarnation;
    private int inFlight;

    /** {@code node} is the machine's first adapter, and {@code boot} counts the machine's earlier boots. */
    public TcpStack(Node node, long latency, int boot) {
        this.node = node;
        this.latency = latency;
        clock = new Clock(node, "tcp");
        routes = new Routes(node.topology(), node.id());
        ports = new PortTable(routes, node.random("tcp-ports/" + boot));
        nextIncarnation = (long) boot << 32;
    }

    public Routes routes() {
        return routes;
    }

    public PortTable ports() {
        return ports;
    }

    public SocketMemory memory() {
        return memory;
    }

    /** Listens on a bound port, or throws EADDRINUSE. {@code onConnection} runs whenever one can be accepted. */
    public TcpListener listen(PortTable.Binding binding, TcpOptions options, Runnable onConnection) {
        binding.startListening();
        TcpListener listener = new TcpListener(this, binding, options, onConnection);
        listeners
                .computeIfAbsent(binding.address().port(), unused -> new ArrayList<>(1))
                .add(listener);
        return listener;
    }

    /** Starts to connect from a bound port, which the caller may then release. Throws if there is no route. */
    public TcpConnection connect(PortTable.Binding binding, TransportAddress peer, TcpOptions options) {
        TransportAddress to = new TransportAddress(Routes.destinationFor(peer.ip()), peer.port());
        Gid routed = routes.sourceFor(to.ip());
        Gid bound = binding.address().ip();
        if (Routes.isLoopback(bound) && !routes.isLocal(to.ip())) {
            throw new RdmaException(Errno.EINVAL, "a loopback address cannot reach another machine");
        }
        TransportAddress from = new TransportAddress(
                Routes.isAny(bound) ? routed : bound, binding.address().port());
        TcpConnection connection = open(new Flow(from, to, nextIncarnation++), binding, options);
        connection.dial(routes.machineOf(to.ip()) != Routes.NOBODY);
        return connection;
    }

    public void receive(ManagementSegment segment) {
        TcpConnection connection = connections.get(segment.flow.reversed());
        if (connection != null) {
            connection.receive(segment);
            return;
        }
        TcpListener listener = segment.type == ManagementSegment.Type.SYN ? listenerFor(segment.flow) : null;
        if (listener != null) {
            listener.requested(segment);
        } else if (segment.type != ManagementSegment.Type.RESET
                && segment.type != ManagementSegment.Type.ACK
                && segment.type != ManagementSegment.Type.FIN) {
            send(ManagementSegment.reset(segment.flow.reversed()));
        }
    }

    /** Stops without sending anything. Returns the resets that the peers are to get after the next boot. */
    public List<ManagementSegment> powerLost() {
        clock.stop();
        return connections.keySet().stream()
                .filter(flow -> !routes.isLocal(flow.to().ip()))
                .map(ManagementSegment::reset)
                .toList();
    }

    /** Sends a segment. One for an address that no machine has is lost, and a crashed machine sends nothing. */
    public void send(ManagementSegment segment) {
        int machine = routes.machineOf(segment.flow.to().ip());
        if (machine == node.id()) {
            clock.after(LOOPBACK_LATENCY, () -> receive(segment));
        } else if (machine != Routes.NOBODY && !clock.isStopped()) {
            segment.sentAt = clock.now();
            node.recorder().witness(segment.fingerprint());
            node.send(segment, machine, 0, clock.now() + latency);
        }
    }

    int flightRoom() {
        return Math.max(0, MAX_IN_FLIGHT - inFlight);
    }

    /** Counts bytes as being on their way until they have arrived. */
    void chargeFlight(Flow flow, int bytes) {
        inFlight += bytes;
        clock.after(routes.isLocal(flow.to().ip()) ? LOOPBACK_LATENCY : latency, () -> inFlight -= bytes);
    }

    Clock clock() {
        return clock;
    }

    TcpConnection open(Flow flow, PortTable.Binding parent, TcpOptions options) {
        TcpConnection connection =
                new TcpConnection(this, flow, parent.inherit(flow.from().ip()), options);
        connections.put(flow, connection);
        return connection;
    }

    void remove(TcpConnection connection) {
        connections.remove(connection.flow());
    }

    void remove(TcpListener listener) {
        listeners.computeIfPresent(listener.binding().address().port(), (port, onPort) -> {
            onPort.remove(listener);
            return onPort.isEmpty() ? null : onPort;
        });
    }

    /** Listeners that share a port through SO_REUSEPORT divide the clients by their ports. */
    private @Nullable TcpListener listenerFor(Flow flow) {
        List<TcpListener> candidates = listeners.getOrDefault(flow.to().port(), List.of()).stream()
                .filter(listener -> listener.binding().covers(flow.to().ip()))
                .toList();
        return candidates.isEmpty() ? null : candidates.get(flow.from().port() % candidates.size());
    }
}
