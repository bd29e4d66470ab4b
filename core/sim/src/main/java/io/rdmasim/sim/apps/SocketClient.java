package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.Sockets;
import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WantedConnection.Ending;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link Client} on stream sockets. A socket does not tell of acknowledgements, so the echo is timed from the send. */
public final class SocketClient implements App {
    private final AppContext process;

    private final List<String> servers;
    private final Sockets.Protocol protocol;
    private Client.Settings settings;

    public SocketClient(AppContext process, Client.Settings settings, List<String> servers, Sockets.Protocol protocol) {
        this.process = process;
        this.settings = settings;
        this.servers = servers;
        this.protocol = protocol;
    }

    @Override
    public void start() {
        for (int index = 0; index < servers.size() * settings.connections(); index++) {
            new Heartbeat(servers.get(index % servers.size()), index).connect();
        }
    }

    /** Uses the settings of {@code other} from now on. */
    public void retune(SocketClient other) {
        settings = other.settings;
    }

    private final class Heartbeat {
        private final String server;
        private final WantedConnection wanted;
        private final Retries retries = new Retries();
        private final AppTimer retry = process.newTimer(this::connect);
        private final AppTimer beat = process.newTimer(this::ping);
        private final AppTimer connectTimeout = process.newTimer(this::timedOut);
        private final AppTimer echoTimeout = process.newTimer(this::timedOut);

        private final Activity echoes = process.report().beginLoop();
        private @Nullable BlockingSocket stream;
        private boolean proved;
        private long sentAt;
        private long sequence;

        Heartbeat(String server, int index) {
            this.server = server;
            wanted = process.report().wantConnection(index);
        }

        void connect() {
            connectTimeout.arm(settings.connectTimeout() > 0 ? settings.connectTimeout() : Time.NEVER);
            stream = new BlockingSocket(
                    process, false, (unused, error) -> ended(BlockingSocket.endingOf(error, proved)));
            stream.connect(
                    process.sockets(protocol),
                    server,
                    settings.port(),
                    settings.qp().forSockets(),
                    () -> {
                        awaitEcho();
                        if (!stream().isOver()) {
                            ping();
                        }
                    });
        }

        private void ping() {
            sentAt = process.now();
            echoes.waitsSince(sentAt);
            echoTimeout.arm(settings.echoTimeout());
            stream().write(Client.message(++sequence, sentAt), () -> {});
        }

        /** Reads the echo. A read is pending between heartbeats too, so that the end of the stream is seen at once. */
        private void awaitEcho() {
            stream().read(Client.MESSAGE_BYTES, echo -> {
                echoTimeout.cancel();
                echoes.rests();
                process.report().checked(echo.length, Arrays.equals(echo, Client.message(sequence, sentAt)));
                process.report().operation(sentAt, echo.length);
                if (!proved) {
                    proved = true;
                    connectTimeout.cancel();
                    retries.reset();
                    wanted.established(stream().socket());
                }
                beat.arm(settings.heartbeat() > 0 ? settings.heartbeat() : Time.NEVER);
                awaitEcho();
            });
        }

        private void timedOut() {
            stream().abort();
            ended(Ending.TIMEOUT);
        }

        private void ended(Ending why) {
            List.of(beat, connectTimeout, echoTimeout).forEach(AppTimer::cancel);
            echoes.rests();
            proved = false;
            if (stream().hasSocket()) {
                wanted.ended(why, stream().socket());
            } else {
                wanted.ended(why);
            }
            if (!retries.schedule(retry, settings.backoff(), process.random())) {
                process.report().error();
            }
        }

        private BlockingSocket stream() {
            return requireNonNull(stream);
        }
    }
}
