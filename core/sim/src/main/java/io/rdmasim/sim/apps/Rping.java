package io.rdmasim.sim.apps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.Activity;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * rping: the client offers a buffer, which the server READs; then another, into which the server WRITEs the same text.
 * Each offer is a SEND of the buffer's address, key and size, and each step of the server ends with a SEND back.
 */
public final class Rping implements App {
    /** The smallest buffer, which has room for the text's prefix with any ping number. */
    public static final int LEAST_SIZE = 26;

    private static final int OFFER_BYTES = 16;
    private static final int SEND_DEPTH = 16;
    private static final int ALL_ACCESS = Access.LOCAL_WRITE | Access.REMOTE_READ | Access.REMOTE_WRITE;

    /** The app's settings. With a {@code count} of 0 it pings until the run ends. */
    public record Settings(int port, int size, int count, boolean verbose, QpOptions qp, Backoff backoff) {}

    private final AppContext process;
    private final Settings settings;
    private final Pairing pairing;
    private final Endpoints endpoints;

    public Rping(AppContext process, Settings settings, Pairing pairing) {
        this.process = process;
        this.settings = settings;
        this.pairing = pairing;
        endpoints = new Endpoints(process, QpType.RC, settings.qp);
    }

    @Override
    public void start() {
        if (pairing.listens()) {
            endpoints.listen(settings.port, 0, Responder::new);
        }
        if (pairing.server() != null) {
            new Pinger(pairing.server()).connect();
        }
    }

    /** The first half of the endpoint's buffer is sent from, the second received into. */
    private static void expectMessage(Endpoint endpoint) {
        endpoint.qp().postRecv(0, endpoint.buffer().sge(OFFER_BYTES, OFFER_BYTES));
    }

    private static void sendMessage(Endpoint endpoint) {
        endpoint.qp().postSend(SendRequest.send(0, endpoint.buffer().sge(0, OFFER_BYTES)));
    }

    private void show(String label, MemoryRegion text) {
        if (settings.verbose) {
            process.print(label + new String(text.read(0, settings.size - 1), UTF_8));
        }
    }

    private void printFailure(WorkCompletion completion) {
        if (completion.status() != WcStatus.WR_FLUSH_ERR) {
            process.print("cq completion failed status " + completion.status().number());
        }
    }

    private final class Pinger extends ActiveSide {
        private final Activity job = settings.count == 0
                ? process.report().beginLoop()
                : process.report().beginJob();
        private @Nullable MemoryRegion source;
        private @Nullable MemoryRegion sink;
        private boolean started;
        private boolean sinkOffered;
        private int ping;
        private long startedAt;

        Pinger(String server) {
            super(endpoints, new ActiveSide.Settings(settings.port, settings.backoff, 0), server, null);
        }

        @Override
        void prepare() {
            MemoryRegion unused = open(SEND_DEPTH, 2).register(2 * OFFER_BYTES, Access.LOCAL_WRITE);
            sink = endpoint().register(settings.size, ALL_ACCESS);
            source = endpoint().register(settings.size, ALL_ACCESS);
            expectMessage(endpoint());
        }

        @Override
        ConnParam connParam(ConnParam usual) {
            return usual.responderResources(1).initiatorDepth(1);
        }

        @Override
        void connected(ByteBuffer peerData) {
            started = true;
            succeeded();
            offerSource();
        }

        @Override
        void completed(WorkCompletion completion) {
            if (completion.opcode() != WorkCompletion.Opcode.RECV) {
                return;
            }
            expectMessage(endpoint());
            sinkOffered = !sinkOffered;
            if (sinkOffered) {
                offer(requireNonNull(sink));
                return;
            }
            process.report()
                    .checked(settings.size, Arrays.equals(requireNonNull(sink).read(0, settings.size), text()));
            process.report().operation(startedAt, 2L * settings.size);
            show("ping data: ", requireNonNull(sink));
            if (++ping == settings.count) {
                job.end();
                disconnect(true, () -> process.print("client DISCONNECT EVENT..."));
            } else {
                offerSource();
            }
        }

        @Override
        void failed(WorkCompletion completion) {
            printFailure(completion);
        }

        @Override
        void gaveUp() {
            job.end();
        }

        @Override
        boolean ended() {
            return !started;
        }

        private void offerSource() {
            startedAt = process.now();
            job.waitsSince(startedAt);
            requireNonNull(source).write(0, text());
            offer(source);
        }

        private void offer(MemoryRegion region) {
            endpoint()
                    .buffer()
                    .write(
                            0,
                            ByteBuffer.allocate(OFFER_BYTES)
                                    .putLong(region.address())
                                    .putInt(region.rkey())
                                    .putInt(settings.size)
                                    .array());
            sendMessage(endpoint());
        }

        /**
         * Returns a ping's text: the characters from A to z in a cycle, starting one further on in each ping. It ends
         * with a zero byte.
         */
        private byte[] text() {
            ByteBuffer text = ByteBuffer.allocate(settings.size).put(("rdma-ping-" + ping + ": ").getBytes(UTF_8));
            for (long next = ping; text.remaining() > 1; next++) {
                text.put((byte) ('A' + next % ('z' - 'A' + 1)));
            }
            return text.array();
        }
    }

    private final class Responder extends PassiveSide {
        private @Nullable MemoryRegion text;
        private boolean hasText;

        Responder(PassiveSide.Request request) {
            super(endpoints, request, 0);
        }

        @Override
        void prepare() {
            MemoryRegion unused = open(SEND_DEPTH, 2).register(2 * OFFER_BYTES, Access.LOCAL_WRITE);
            text = endpoint().register(settings.size, Access.LOCAL_WRITE);
            expectMessage(endpoint());
        }

        @Override
        void completed(WorkCompletion completion) {
            switch (completion.opcode()) {
                case RECV -> takeOffer();
                case RDMA_READ -> {
                    show("server ping data: ", requireNonNull(text));
                    sendMessage(endpoint());
                }
                case RDMA_WRITE -> sendMessage(endpoint());
                default -> {}
            }
        }

        @Override
        void failed(WorkCompletion completion) {
            printFailure(completion);
        }

        @Override
        void disconnected() {
            process.print("server DISCONNECT EVENT...");
            process.print("wait for " + (hasText ? "RDMA_WRITE_ADV" : "RDMA_READ_ADV") + " state 10");
            id().disconnect();
        }

        private void takeOffer() {
            ByteBuffer offer = ByteBuffer.wrap(endpoint().buffer().read(OFFER_BYTES, OFFER_BYTES));
            long address = offer.getLong();
            int rkey = offer.getInt();
            Sge local = requireNonNull(text).sge(0, offer.getInt());
            expectMessage(endpoint());
            endpoint()
                    .qp()
                    .postSend(
                            hasText
                                    ? SendRequest.write(0, address, rkey, local)
                                    : SendRequest.read(0, address, rkey, local));
            hasText = !hasText;
        }
    }
}
