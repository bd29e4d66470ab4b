package io.rdmasim.sim.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.api.Access;
import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps connections to its servers up. A new connection is confirmed by one echo, and then sends a message for every
 * heartbeat.
 */
public final class Client implements App {
    static final int MESSAGE_BYTES = 64;
    private static final int SEND_DEPTH = 16;
    /** The start of each message. It keeps Wireshark from taking the message for another protocol's header. */
    private static final byte[] GREETING = "rdmasim heartbeat ......".getBytes(UTF_8);

    /**
     * The client's settings.
     *
     * @param connections to each server
     * @param heartbeat from an echo to the next message; 0 for none
     * @param echoTimeout how long an echo may take once its message has been acknowledged
     * @param connectTimeout for a whole attempt, its echo included; 0 for none
     */
    public record Settings(
            int port,
            int connections,
            long heartbeat,
            long echoTimeout,
            long connectTimeout,
            QpOptions qp,
            Backoff backoff) {}

    private final AppContext process;

    private final List<String> servers;
    private final Endpoints endpoints;
    private final Supplier<ActiveSide.Settings> howToConnect = this::howToConnect;
    private Settings settings;

    public Client(AppContext process, Settings settings, List<String> servers) {
        this.process = process;
        this.settings = settings;
        this.servers = servers;
        endpoints = new Endpoints(process, QpType.RC, settings.qp);
    }

    @Override
    public void start() {
        for (int index = 0; index < servers.size() * settings.connections; index++) {
            new Heartbeat(servers.get(index % servers.size()), index).connect();
        }
    }

    /** Uses the settings of {@code other} from now on. */
    public void retune(Client other) {
        settings = other.settings;
        endpoints.options = settings.qp;
    }

    static byte[] message(long sequence, long sentAt) {
        return ByteBuffer.allocate(MESSAGE_BYTES)
                .put(GREETING)
                .putLong(sequence)
                .putLong(sentAt)
                .array();
    }

    private ActiveSide.Settings howToConnect() {
        return new ActiveSide.Settings(settings.port, settings.backoff, settings.connectTimeout);
    }

    private final class Heartbeat extends ActiveSide {
        private final AppTimer timer = process.newTimer(this::timerExpired);
        private final Activity echoes = process.report().beginLoop();
        private boolean proved;
        private boolean awaitingEcho;
        private long sentAt;
        private long sequence;

        Heartbeat(String server, int index) {
            super(endpoints, howToConnect, server, process.report().wantConnection(index));
        }

        /** The first half of the buffer is sent from, the second received into. */
        @Override
        void prepare() {
            MemoryRegion unused = open(SEND_DEPTH, 1).register(2 * MESSAGE_BYTES, Access.LOCAL_WRITE);
        }

        @Override
        void connected(ByteBuffer peerData) {
            ping();
        }

        /** A limit of the machine ends only this attempt, since another connection may let go of its share. */
        @Override
        void failed(RdmaException refusal) {}

        @Override
        boolean ended() {
            echoes.rests();
            timer.cancel();
            proved = false;
            awaitingEcho = false;
            return true;
        }

        private void ping() {
            Endpoint endpoint = endpoint();
            sentAt = process.now();
            echoes.waitsSince(sentAt);
            awaitingEcho = true;
            sequence++;
            endpoint.buffer().write(0, message(sequence, sentAt));
            endpoint.qp().postRecv(0, endpoint.buffer().sge(MESSAGE_BYTES, MESSAGE_BYTES));
            endpoint.qp().postSend(SendRequest.send(sequence, endpoint.buffer().sge(0, MESSAGE_BYTES)));
        }

        @Override
        void completed(WorkCompletion completion) {
            if (completion.opcode() == WorkCompletion.Opcode.RECV) {
                echoed(completion.byteLength());
            } else if (awaitingEcho && completion.wrId() == sequence) {
                // The send is acknowledged, so no transport timer runs. Without this timer, a server that dies now
                // would go unnoticed.
                timer.arm(settings.echoTimeout);
            }
        }

        private void echoed(int length) {
            echoes.rests();
            awaitingEcho = false;
            process.report()
                    .checked(
                            length,
                            Arrays.equals(endpoint().buffer().read(MESSAGE_BYTES, length), message(sequence, sentAt)));
            process.report().operation(sentAt, length);
            if (!proved) {
                proved = true;
                succeeded();
            }
            timer.arm(settings.heartbeat > 0 ? settings.heartbeat : Time.NEVER);
        }

        private void timerExpired() {
            if (awaitingEcho) {
                fail(Ending.TIMEOUT);
            } else {
                orFail(this::ping);
            }
        }
    }
}
