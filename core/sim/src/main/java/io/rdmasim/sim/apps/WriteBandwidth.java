package io.rdmasim.sim.apps;

import io.rdmasim.api.Access;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Streams RDMA WRITEs to a peer, as ib_write_bw does. The last one carries an immediate, on which the receiver checks
 * every byte. A sender waits for its receiver to listen, but a broken transfer is not taken up again.
 */
public final class WriteBandwidth implements App {
    /** {@code bytes} in all, in messages of {@code size}, {@code depth} of them at a time. */
    public record Settings(int port, long bytes, int size, int depth, QpOptions qp, Backoff backoff) {}

    private final AppContext process;
    private final Settings settings;
    private final @Nullable String target;
    private final boolean receives;
    private final Endpoints endpoints;

    /** {@code target} is null on a host that only receives. */
    public WriteBandwidth(AppContext process, Settings settings, @Nullable String target, boolean receives) {
        this.process = process;
        this.settings = settings;
        this.target = target;
        this.receives = receives;
        endpoints = new Endpoints(process.device());
    }

    @Override
    public void start() {
        if (receives) {
            try {
                process.createId(request -> new Sink(request).answer(process, settings.qp, 0))
                        .listen(settings.port, 0);
            } catch (RdmaException e) {
                process.report().error();
            }
        }
        if (target != null) {
            new Source(target).dial();
        }
    }

    private final class Source extends Dialer {
        private final long pattern = process.random().nextLong() | 1;
        private long remoteAddress;
        private int rkey;
        private long posted;
        private boolean started;

        Source(String receiver) {
            super(
                    WriteBandwidth.this.process,
                    endpoints,
                    new Dialer.Settings(settings.port, settings.qp, settings.backoff, 0),
                    receiver,
                    0);
        }

        @Override
        Endpoint prepare(Endpoints from, CmId attempt) {
            Endpoint endpoint = from.open(attempt, settings.depth, settings.bytes, 0, this::onCompletion);
            endpoint.buffer().fill(pattern);
            return endpoint;
        }

        @Override
        byte[] privateData() {
            return ByteBuffer.allocate(Long.BYTES).putLong(pattern).array();
        }

        @Override
        void connected(byte[] peerData) {
            ByteBuffer peer = ByteBuffer.wrap(peerData);
            remoteAddress = peer.getLong();
            rkey = peer.getInt();
            started = true;
            succeeded();
            for (int i = 0; i < settings.depth; i++) {
                postNext();
            }
        }

        @Override
        boolean ended() {
            return !started;
        }

        /** A request's id is the time of its posting, which gives its latency. */
        private void postNext() {
            int length = (int) Math.min(settings.size, settings.bytes - posted);
            if (length > 0) {
                SendRequest write = SendRequest.write(
                        process.now(), endpoint().buffer().sge(posted, length), remoteAddress + posted, rkey);
                posted += length;
                endpoint().qp().postSend(posted == settings.bytes ? write.withImmediate(0) : write);
            }
        }

        private void onCompletion(WorkCompletion completion) {
            if (completion.status() == WcStatus.SUCCESS) {
                process.report().operation(completion.wrId(), completion.byteLength());
                postNext();
            } else {
                fail(Ending.COMPLETION_ERROR);
            }
        }
    }

    private final class Sink extends Answerer {
        private final long pattern;

        Sink(CmEvent request) {
            super(endpoints, request.id());
            pattern = ByteBuffer.wrap(request.privateData()).getLong();
        }

        @Override
        Endpoint prepare(Endpoints from, CmId requested) {
            Endpoint endpoint = from.open(
                    requested, 0, settings.bytes, Access.LOCAL_WRITE | Access.REMOTE_WRITE, this::onCompletion);
            endpoint.qp().postRecv(0, Sge.EMPTY);
            return endpoint;
        }

        @Override
        byte[] privateData() {
            MemoryRegion buffer = endpoint().buffer();
            return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                    .putLong(buffer.address())
                    .putInt(buffer.rkey())
                    .array();
        }

        @Override
        void received(WorkCompletion completion) {
            process.report().checked(settings.bytes, endpoint().buffer().holds(pattern));
        }
    }
}
