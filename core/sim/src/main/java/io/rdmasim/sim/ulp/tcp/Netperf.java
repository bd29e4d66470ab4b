package io.rdmasim.sim.ulp.tcp;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.Time;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.os.Cost;
import java.util.Locale;
import org.agrona.collections.LongArrayQueue;
import org.jspecify.annotations.Nullable;

/** netperf's TCP_STREAM test with interim results, and the netserver that it sends to. */
public final class Netperf implements App {
    private static final int PAGE = 4096;

    /**
     * The test's settings. {@code socketBytes} applies to both ends. An {@code interval} of 0 prints no interim
     * results.
     */
    public record Settings(int port, long length, long interval, int socketBytes, int messageBytes) {}

    private final AppProcess process;
    private final Settings settings;
    private final @Nullable String server;
    private final boolean listens;

    /** Creates the app. If {@code server} is null it runs no test, and at most acts as a netserver. */
    public Netperf(AppContext process, Settings settings, @Nullable String server, boolean listens) {
        this.process = (AppProcess) process;
        this.settings = settings;
        this.server = server;
        this.listens = listens;
    }

    @Override
    public void start() {
        Tcp tcp = Tcp.of(process.ibDevice());
        if (listens) {
            tcp.listen(settings.port, settings.socketBytes);
            process.tcpListening(settings.port);
            process.onExit(() -> tcp.stopListening(settings.port));
        }
        if (server != null) {
            process.print("TCP STREAM TEST from 0.0.0.0 (0.0.0.0) port 0 AF_INET to " + server + " port 0 AF_INET");
            process.onExit(new Test(tcp, requireNonNull(process.ibDevice().addressOf(server)))::abort);
        }
    }

    private final class Test implements TcpSender.Owner {
        private final TcpSender socket;
        private final Gid address;
        private final long since = process.now();
        private final AppTimer alarm = process.newTimer(this::timeIsUp);
        private final Activity job = process.report().beginJob();

        /** When the write of each message that is still in the socket began. */
        private final LongArrayQueue undelivered = new LongArrayQueue();

        private long deliveredMessages;
        private long startedAt = Time.NEVER;
        private long bytes;
        private long reportedAt;
        private long reportedBytes;
        private long writeBeganAt;
        private int left = settings.messageBytes;
        private boolean sleeps = true;
        private boolean stopped;
        private boolean closed;

        Test(Tcp tcp, Gid address) {
            this.address = address;
            process.tcpConnecting(true, address, settings.port);
            socket = new TcpSender(tcp, address, settings.port, settings.socketBytes, this);
        }

        @Override
        public void writable() {
            countDelivered();
            if (sleeps) {
                sleeps = false;
                process.thread().post(this::write);
            }
        }

        @Override
        public void ended(@Nullable Errno error) {
            countDelivered();
            job.end();
            closed = true;
            stopped = true;
            alarm.cancel();
            process.thread()
                    .post(
                            error == null
                                    ? this::printResult
                                    : () -> {
                                        process.print("netperf: "
                                                + (startedAt == Time.NEVER
                                                        ? "data socket connect failed: "
                                                        : "data send error: ")
                                                + error.description());
                                        process.tcpFailed(true, address, settings.port, startedAt != Time.NEVER, since);
                                        process.report().error();
                                    });
        }

        void abort() {
            if (!closed) {
                socket.abort();
            }
        }

        private void write() {
            if (stopped) {
                return;
            }
            if (startedAt == Time.NEVER) {
                startedAt = process.now();
                reportedAt = startedAt;
                writeBeganAt = startedAt;
                alarm.arm(settings.length);
                job.waitsSince(startedAt);
            }
            int taken = socket.write(left);
            left -= taken;
            bytes += taken;
            process.thread().occupy(process.ibDevice().cpu().time(Cost.COPY_PAGE) * taken / PAGE);
            sleeps = left > 0;
            if (!sleeps) {
                wroteMessage();
                process.thread().post(this::write);
            }
        }

        /**
         * Finishes a message and prints an interim result if one is due. The time is checked only between writes, so a
         * stall shows as one long interval.
         */
        private void wroteMessage() {
            long now = process.now();
            undelivered.addLong(writeBeganAt);
            countDelivered();
            writeBeganAt = now;
            left = settings.messageBytes;
            if (settings.interval > 0 && now - reportedAt >= settings.interval) {
                double seconds = Time.toSeconds(now - reportedAt);
                process.print(String.format(
                        Locale.ROOT,
                        "Interim result: %7.2f 10^6bits/s over %.2f seconds",
                        (bytes - reportedBytes) * 8e-6 / seconds,
                        seconds));
                reportedAt = now;
                reportedBytes = bytes;
            }
        }

        /**
         * Counts the messages that the peer has acknowledged, for the run's metrics. netperf's own output counts what
         * the socket has accepted.
         */
        private void countDelivered() {
            while (!undelivered.isEmpty() && socket.delivered() >= (deliveredMessages + 1) * settings.messageBytes) {
                deliveredMessages++;
                process.report().operation(undelivered.pollLong(), settings.messageBytes);
            }
            if (startedAt != Time.NEVER) {
                job.waitsSince(undelivered.isEmpty() ? writeBeganAt : undelivered.peekLong());
            }
        }

        private void timeIsUp() {
            stopped = true;
            socket.finish();
        }

        private void printResult() {
            double seconds = Time.toSeconds(process.now() - startedAt);
            process.print("Recv   Send    Send");
            process.print("Socket Socket  Message  Elapsed");
            process.print("Size   Size    Size     Time     Throughput");
            process.print("bytes  bytes   bytes    secs.    10^6bits/sec");
            process.print(String.format(
                    Locale.ROOT,
                    "%6d %6d %6d    %-6.2f   %7.2f",
                    settings.socketBytes,
                    settings.socketBytes,
                    settings.messageBytes,
                    seconds,
                    bytes * 8e-6 / seconds));
        }
    }
}
