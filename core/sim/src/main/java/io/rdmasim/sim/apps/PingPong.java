package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.MICROSECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * ibv_rc_pingpong and ibv_ud_pingpong: each side sends when it has received. As in the real program, a UD exchange
 * waits for ever after a loss.
 */
public final class PingPong implements App {
    private static final int RECEIVE_ID = 1;
    private static final int SEND_ID = 2;
    private static final int GRH_BYTES = 40;
    private static final byte FILLER = 0x7b;

    /** {@code qp} must be for a connection by hand. */
    public record Settings(
            QpType type, int port, int size, int iterations, int rxDepth, QpOptions qp, Backoff backoff) {}

    private final AppContext process;
    private final Settings settings;
    private final Pairing pairing;
    private final Endpoints endpoints;

    public PingPong(AppContext process, Settings settings, Pairing pairing) {
        this.process = process;
        this.settings = settings;
        this.pairing = pairing;
        endpoints = new Endpoints(process, settings.type, settings.qp, Endpoints.Style.PINGPONG);
    }

    @Override
    public void start() {
        if (pairing.listens()) {
            endpoints.listen(settings.port, 0, Receiver::new);
        }
        if (pairing.server() != null) {
            new Starter(pairing.server()).connect();
        }
    }

    private final class Starter extends ActiveSide {
        private @Nullable Exchange exchange;
        private boolean over;
        private final Activity job = process.report().beginJob();

        Starter(String server) {
            super(endpoints, new ActiveSide.Settings(settings.port, settings.backoff, 0), server, null);
        }

        @Override
        void prepare() {
            exchange = new Exchange(open(1, settings.rxDepth), job);
        }

        @Override
        void connected(ByteBuffer peerData) {
            over = true;
            succeeded();
            requireNonNull(exchange).begin();
        }

        @Override
        void completed(WorkCompletion completion) {
            requireNonNull(exchange).completed(completion);
        }

        @Override
        void failed(WorkCompletion completion) {
            requireNonNull(exchange).printFailure(completion);
        }

        @Override
        void failed(RdmaException refusal) {
            // A port that is not up yet (EAGAIN) and an adapter that is away are waited for. Any other error ends the
            // app.
            if (!over && refusal.errno() != Errno.EAGAIN && refusal.errno() != Errno.ENODEV) {
                over = true;
                process.print(String.valueOf(refusal.getMessage()));
            }
        }

        @Override
        void gaveUp() {
            job.end();
        }

        @Override
        boolean ended() {
            return !over;
        }
    }

    private final class Receiver extends PassiveSide {
        private @Nullable Exchange exchange;

        Receiver(PassiveSide.Request request) {
            super(endpoints, request, 0);
        }

        @Override
        void prepare() {
            exchange = new Exchange(open(1, settings.rxDepth), null);
        }

        @Override
        void accepted() {
            requireNonNull(exchange).begin();
        }

        @Override
        void completed(WorkCompletion completion) {
            requireNonNull(exchange).completed(completion);
        }

        @Override
        void failed(WorkCompletion completion) {
            requireNonNull(exchange).printFailure(completion);
        }
    }

    /** One side of the exchange. One buffer serves both ways. */
    private final class Exchange {
        private final Endpoint endpoint;

        /** The client's activity, or null on the server. */
        private final @Nullable Activity job;

        private final int offset = settings.type == QpType.UD ? GRH_BYTES : 0;
        private final MemoryRegion buffer;
        private long startedAt;
        private long sentAt;
        private int posted;
        private int sent;
        private int received;

        Exchange(Endpoint endpoint, @Nullable Activity job) {
            this.endpoint = endpoint;
            this.job = job;
            buffer = endpoint.register(offset + (long) settings.size, Access.LOCAL_WRITE);
            byte[] bytes = new byte[settings.size];
            Arrays.fill(bytes, FILLER);
            buffer.write(offset, bytes);
            IntStream.range(0, settings.rxDepth).forEach(unused -> postReceive());
        }

        void begin() {
            printAddress("local address: ", endpoint.link().own(), settings.type == QpType.UD ? ':' : ',');
            printAddress("remote address:", endpoint.link().peer(), ',');
            startedAt = process.now();
            sendIfDue();
        }

        void completed(WorkCompletion completion) {
            if (completion.wrId() == SEND_ID) {
                sent++;
            } else if (completion.wrId() != RECEIVE_ID) {
                printFailure(completion);
                throw new RdmaException(Errno.EPROTO, "a completion for no request");
            } else {
                received++;
                postReceive();
                if (job != null) {
                    process.report().operation(sentAt, 2L * settings.size);
                }
            }
            sendIfDue();
            if (sent == settings.iterations && received == settings.iterations) {
                printResult();
                if (job != null) {
                    job.end();
                }
            }
        }

        void printFailure(WorkCompletion completion) {
            WcStatus status = completion.status();
            process.print(
                    status == WcStatus.SUCCESS
                            ? "Completion for unknown wr_id " + (int) completion.wrId()
                            : "Failed status " + status.description() + " (" + status.number() + ") for wr_id "
                                    + (int) completion.wrId());
            process.print("parse WC failed " + endpoint.queue().lastPolled());
        }

        private void sendIfDue() {
            if (posted == sent && posted < settings.iterations && received == posted + (job != null ? 0 : 1)) {
                Sge message = buffer.sge(offset, settings.size);
                posted++;
                sentAt = process.now();
                if (job != null) {
                    job.waitsSince(sentAt);
                }
                endpoint.qp()
                        .postSend(
                                settings.type == QpType.UD
                                        ? SendRequest.datagram(
                                                SEND_ID,
                                                endpoint.peerHandle(),
                                                endpoint.link().peer().qpn(),
                                                ManualLink.QKEY,
                                                message)
                                        : SendRequest.send(SEND_ID, message));
            }
        }

        private void postReceive() {
            endpoint.qp().postRecv(RECEIVE_ID, buffer.sge(0, offset + settings.size));
        }

        private void printAddress(String label, QpAddress address, char separator) {
            process.print(String.format(
                    Locale.ROOT,
                    "  %s LID 0x%04x, QPN 0x%06x, PSN 0x%06x%c GID %s",
                    label,
                    address.lid(),
                    address.qpn(),
                    address.psn(),
                    separator,
                    address.gid()));
        }

        private void printResult() {
            double micros = (process.now() - startedAt) / (double) MICROSECOND;
            long bytes = 2L * settings.size * settings.iterations;
            process.print(String.format(
                    Locale.ROOT, "%d bytes in %.2f seconds = %.2f Mbit/sec", bytes, micros / 1e6, bytes * 8 / micros));
            process.print(String.format(
                    Locale.ROOT,
                    "%d iters in %.2f seconds = %.2f usec/iter",
                    settings.iterations,
                    micros / 1e6,
                    micros / settings.iterations));
        }
    }
}
