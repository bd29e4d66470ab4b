package io.rdmasim.sim.apps;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.SendRequest.Operation;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WorkCompletion;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams WRITEs, SENDs or READs, as perftest's ib_write_bw and its siblings do. The side that receives the data checks
 * every byte. A client waits for its server to listen, but does not resume a broken transfer.
 */
public final class Bandwidth implements App {
    /** The test's settings. It transfers {@code bytes} in all, in messages of {@code size}. */
    public record Settings(
            Operation operation,
            int port,
            long bytes,
            int size,
            int txDepth,
            int rxDepth,
            QpOptions qp,
            Backoff backoff) {
        private int lengthAt(long offset) {
            return (int) Math.min(size, bytes - offset);
        }
    }

    private final AppContext process;
    private final Settings settings;
    private final Pairing pairing;
    private final Endpoints endpoints;

    public Bandwidth(AppContext process, Settings settings, Pairing pairing) {
        this.process = process;
        this.settings = settings;
        this.pairing = pairing;
        endpoints = new Endpoints(process, QpType.RC, settings.qp, Endpoints.Style.SPINNING);
    }

    @Override
    public void start() {
        if (pairing.listens()) {
            endpoints.listen(settings.port, 0, Target::new);
        }
        if (pairing.server() != null) {
            new Initiator(pairing.server()).connect();
        }
    }

    private final class Initiator extends PatternInitiator {

        private final Activity job = process.report().beginJob();
        private @Nullable PerftestReport report;

        private long posted;
        private long done;

        Initiator(String server) {
            super(
                    endpoints,
                    new ActiveSide.Settings(settings.port, settings.backoff, 0),
                    server,
                    settings.qp.manual() == null ? process.report().wantConnection(0) : null);
        }

        @Override
        void prepare() {
            MemoryRegion buffer = open(settings.txDepth, 0).register(settings.bytes, Access.LOCAL_WRITE);
            if (settings.operation != Operation.READ) {
                buffer.fill(pattern);
            }
        }

        @Override
        void ready() {
            succeeded();
            report = new PerftestReport(process, settings, endpoint().qp());
            for (int i = 0; i < settings.txDepth; i++) {
                postNext();
            }
        }

        @Override
        void completed(WorkCompletion completion) {
            done += completion.byteLength();
            process.report().operation(completion.wrId(), completion.byteLength());
            requireNonNull(report).completed(done);
            if (done == settings.bytes) {
                job.end();
            }
            if (done == settings.bytes && settings.operation == Operation.READ) {
                process.report().checked(done, endpoint().buffer().holds(pattern));
            }
            postNext();
        }

        @Override
        void failed(WorkCompletion completion) {
            if (report != null && done < settings.bytes) {
                report.failed(completion, posted);
            }
        }

        @Override
        void gaveUp() {
            job.end();
        }

        @Override
        boolean ended() {
            return report == null;
        }

        /**
         * Posts the next request. Its wr_id is the time of posting, which gives its latency. The last WRITE tells the
         * server that the transfer is over.
         */
        private void postNext() {
            int length = settings.lengthAt(posted);
            if (length == 0) {
                return;
            }
            Sge local = endpoint().buffer().sge(posted, length);
            long remote = remoteAddress + posted;
            posted += length;
            SendRequest request = switch (settings.operation) {
                case WRITE -> SendRequest.write(process.now(), remote, rkey, local);
                case READ -> SendRequest.read(process.now(), remote, rkey, local);
                default -> SendRequest.send(process.now(), local);
            };
            endpoint()
                    .qp()
                    .postSend(
                            posted == settings.bytes && settings.operation == Operation.WRITE
                                    ? request.withImmediate(0)
                                    : request);
        }
    }

    private final class Target extends PassiveSide {
        private final long pattern;
        private long posted;
        private long received;

        Target(PassiveSide.Request request) {
            super(endpoints, request, 0);
            pattern = request.data().getLong();
        }

        @Override
        void prepare() {
            MemoryRegion buffer = open(0, settings.rxDepth)
                    .register(settings.bytes, Access.LOCAL_WRITE | Access.REMOTE_WRITE | Access.REMOTE_READ);
            switch (settings.operation) {
                case WRITE -> endpoint().qp().postRecv(0);
                case READ -> buffer.fill(pattern);
                default -> IntStream.range(0, settings.rxDepth).forEach(unused -> postReceive());
            }
        }

        @Override
        byte[] privateData() {
            return endpoint().offer();
        }

        @Override
        void completed(WorkCompletion completion) {
            received += completion.byteLength();
            if (received == settings.bytes || settings.operation == Operation.WRITE) {
                process.report().checked(settings.bytes, endpoint().buffer().holds(pattern));
            } else {
                postReceive();
            }
        }

        private void postReceive() {
            int length = settings.lengthAt(posted);
            if (length > 0) {
                endpoint().qp().postRecv(0, endpoint().buffer().sge(posted, length));
                posted += length;
            }
        }
    }
}
