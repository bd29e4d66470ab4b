package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.seed;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.CorruptFault;
import io.rdmasim.sim.scenario.fault.DuplicateFault;
import io.rdmasim.sim.scenario.fault.RandomPacketFault.Packets;
import io.rdmasim.sim.scenario.fault.ReorderFault;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import io.rdmasim.sim.wire.Psn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

/** Random work in both directions, over links that lose, duplicate, reorder and corrupt packets. */
class ReliabilityTest {
    private static final int REQUESTS = 40;
    private static final int SLOT = 6 * Peer.MTU;
    private static final int AREA = REQUESTS * SLOT;

    // The areas of each side's memory. Every request has a slot of its own in each, so that none can hide another's
    // fault.
    private static final int SOURCE = 0;
    private static final int RECEIVED = AREA;
    private static final int WRITTEN = 2 * AREA;
    private static final int FETCHED = 3 * AREA;
    private static final int COUNTER = 4 * AREA;

    private static final long RECEIVE_IDS = 1000;

    private enum Kind {
        SEND,
        WRITE,
        WRITE_WITH_IMMEDIATE,
        READ,
        FETCH_ADD
    }

    private record Work(int id, Kind kind, int length, boolean signalled) {
        boolean takesReceive() {
            return kind == Kind.SEND || kind == Kind.WRITE_WITH_IMMEDIATE;
        }
    }

    private SplittableRandom random;
    private Rig rig;

    /** One side, and the work that it posts. */
    private final class End {
        final Peer peer;
        final List<Work> work;
        final List<WorkCompletion> sends = new ArrayList<>();
        final List<WorkCompletion> receives = new ArrayList<>();

        End(String host) {
            peer = new Peer(rig, host, QpType.RC);
            byte[] source = new byte[AREA];
            random.nextBytes(source);
            peer.memory.write(SOURCE, source);
            // The last is signalled, so that every one before it is accounted for.
            work = IntStream.range(0, REQUESTS)
                    .mapToObj(id -> new Work(
                            id,
                            oneOf(Kind.values()),
                            oneOf(0, Peer.MTU, random.nextInt(SLOT), random.nextInt(SLOT)),
                            id == REQUESTS - 1 || random.nextBoolean()))
                    .toList();
        }

        void post(Work next, End other) {
            long slot = (long) next.id * SLOT;
            long remote = other.peer.memory.address() + slot;
            int rkey = other.peer.memory.rkey();
            SendRequest request = switch (next.kind) {
                case SEND ->
                    SendRequest.send(next.id, pieces(SOURCE + slot, next.length))
                            .withImmediate(next.id);
                case WRITE -> SendRequest.write(next.id, remote + WRITTEN, rkey, pieces(SOURCE + slot, next.length));
                case WRITE_WITH_IMMEDIATE ->
                    SendRequest.write(next.id, remote + WRITTEN, rkey, pieces(SOURCE + slot, next.length))
                            .withImmediate(next.id);
                case READ -> SendRequest.read(next.id, remote + SOURCE, rkey, pieces(FETCHED + slot, next.length));
                case FETCH_ADD ->
                    SendRequest.fetchAdd(
                            next.id,
                            other.peer.memory.address() + COUNTER,
                            rkey,
                            1,
                            peer.memory.sge(FETCHED + slot, 8));
            };
            request = random.nextInt(8) == 0 ? request.fenced() : request;
            peer.post(next.signalled ? request : request.unsignalled());
        }

        void postReceive(int number) {
            peer.qp.postRecv(RECEIVE_IDS + number, pieces(RECEIVED + (long) number * SLOT, SLOT));
        }

        /** One range as a scatter list of two. */
        Sge[] pieces(long offset, int length) {
            int cut = random.nextInt(length + 1);
            return new Sge[] {peer.memory.sge(offset, cut), peer.memory.sge(offset + cut, length - cut)};
        }

        byte[] bytes(int area, int slot, int length) {
            return peer.memory.read(area + (long) slot * SLOT, length);
        }

        void collect() {
            peer.poll().forEach(completion -> (completion.wrId() < RECEIVE_IDS ? sends : receives).add(completion));
        }

        /** How many of its requests are known to have succeeded. */
        int succeeded() {
            return sends.stream()
                    .filter(wc -> wc.status() != WcStatus.SUCCESS)
                    .mapToInt(wc -> (int) wc.wrId())
                    .findFirst()
                    .orElse(REQUESTS);
        }
    }

    @Property(tries = 150, seed = "1")
    void withinItsRetriesRcDeliversEverythingOnceInOrderAndIntact(@ForAll long seed) {
        List<End> ends = exchange(seed, 0.01, 7, 7);
        assertThat(ends).allSatisfy(end -> assertThat(end.succeeded()).isEqualTo(REQUESTS));
        assertThat(rig.count("packets.dropped") + rig.count("packets.copied")).isPositive();
    }

    @Property(tries = 300, seed = "2")
    void beyondThemItFailsWithAnErrorAndStillLosesNoRequest(@ForAll long seed) {
        SplittableRandom limits = new SplittableRandom(seed + 1);
        List<End> ends = exchange(seed, limits.nextDouble(0.15), limits.nextInt(7), limits.nextInt(8));
        Statistics.label("ends that failed")
                .collect(ends.stream().filter(end -> end.succeeded() < REQUESTS).count())
                .coverage(seen -> LongStream.rangeClosed(0, 2)
                        .forEach(failed -> seen.check(failed).count(count -> count > 0)));
    }

    /** Runs the work, and checks what must hold however it ends. */
    private List<End> exchange(long seed, double rate, int retries, int rnrRetries) {
        random = new SplittableRandom(seed);
        rig = Rig.on(
                leafSpine(2, 2, 2),
                linkLayer(oneOf(LinkLayer.INFINIBAND, LinkLayer.ROCE)),
                seed(seed),
                sm(set(Timers::sweepInterval, 0)),
                machines(device(oneOf(DeviceModel.HCA, DeviceModel.RXE)), "h1"),
                machines(device(oneOf(DeviceModel.HCA, DeviceModel.RXE)), "h2"),
                loss(rate).on("h1", "h2"),
                fault(CorruptFault.class).on("h1", "h2").with(Packets::rate, rate),
                fault(DuplicateFault.class).on("h1", "h2").with(Packets::rate, rate),
                fault(ReorderFault.class)
                        .on("h1", "h2")
                        .with(Packets::rate, rate)
                        .with(ReorderFault::by, oneOf(5 * MICROSECOND, 100 * MILLISECOND)));
        End a = new End("h1");
        End b = new End("h2");
        Map<QpAttr, Integer> settings = Map.of(
                QpAttr.TIMEOUT,
                16,
                QpAttr.RETRY_CNT,
                retries,
                QpAttr.RNR_RETRY,
                rnrRetries,
                QpAttr.MIN_RNR_TIMER,
                8,
                QpAttr.MAX_QP_RD_ATOMIC,
                oneOf(1, 2, 4));
        int psn = Psn.MASK - random.nextInt(100);
        Peer.connect(a.peer, b.peer, (peer, step) -> {
            settings.forEach((attribute, value) -> Peer.override(step, attribute, value));
            List.of(QpAttr.RQ_PSN, QpAttr.SQ_PSN).forEach(attribute -> Peer.override(step, attribute, psn));
        });
        // Receives are posted as late as the requests, so some are not ready in time.
        for (int i = 0; i < REQUESTS; i++) {
            a.post(a.work.get(i), b);
            b.post(b.work.get(i), a);
            rig.run(oneOf(0, 0, random.nextInt(5)) * MICROSECOND);
            a.postReceive(i);
            b.postReceive(i);
        }
        rig.run(600 * SECOND);

        for (End end : List.of(a, b)) {
            end.collect();
            checkSends(end);
            end.peer.qp.modify(QpAttributes.to(QpState.ERR));
            end.collect();
            assertThat(end.receives)
                    .map(WorkCompletion::wrId)
                    .as("each receive completes once, in order")
                    .isEqualTo(LongStream.range(RECEIVE_IDS, RECEIVE_IDS + REQUESTS)
                            .boxed()
                            .toList());
        }
        checkData(a, b);
        checkData(b, a);
        checkNothingIsLeft(a, b);
        return List.of(a, b);
    }

    /** Successes in order; then at most one error, which is a spent retry count; then every other request flushed. */
    private static void checkSends(End end) {
        int succeeded = end.succeeded();
        assertThat(end.sends)
                .map(WorkCompletion::wrId)
                .isEqualTo(end.work.stream()
                        .filter(work -> work.signalled || work.id >= succeeded)
                        .map(work -> (long) work.id)
                        .toList());
        assertThat(end.sends)
                .filteredOn(wc -> wc.wrId() == succeeded)
                .allMatch(wc -> wc.status() == WcStatus.RETRY_EXC_ERR || wc.status() == WcStatus.RNR_RETRY_EXC_ERR);
        assertThat(end.sends)
                .filteredOn(wc -> wc.wrId() > succeeded)
                .allMatch(wc -> wc.status() == WcStatus.WR_FLUSH_ERR);
        assertThat(end.peer.qp.state()).isEqualTo(succeeded == REQUESTS ? QpState.RTS : QpState.ERR);
    }

    private static void checkData(End sender, End receiver) {
        List<Work> confirmed = sender.work.subList(0, sender.succeeded());
        List<Work> messages = sender.work.stream().filter(Work::takesReceive).toList();
        List<WorkCompletion> arrived = receiver.receives.stream()
                .filter(wc -> wc.status() == WcStatus.SUCCESS)
                .toList();
        assertThat(arrived.size())
                .isBetween((int) confirmed.stream().filter(Work::takesReceive).count(), messages.size());
        for (int i = 0; i < arrived.size(); i++) {
            Work work = messages.get(i);
            assertThat(List.of(arrived.get(i).word(), arrived.get(i).byteLength()))
                    .containsExactly(work.id, work.length);
            assertThat(
                            work.kind == Kind.SEND
                                    ? receiver.bytes(RECEIVED, i, work.length)
                                    : receiver.bytes(WRITTEN, work.id, work.length))
                    .isEqualTo(sender.bytes(SOURCE, work.id, work.length));
        }
        long additions = 0;
        for (Work work : confirmed) {
            switch (work.kind) {
                case WRITE ->
                    assertThat(receiver.bytes(WRITTEN, work.id, work.length))
                            .isEqualTo(sender.bytes(SOURCE, work.id, work.length));
                case READ ->
                    assertThat(sender.bytes(FETCHED, work.id, work.length))
                            .isEqualTo(receiver.bytes(SOURCE, work.id, work.length));
                case FETCH_ADD ->
                    assertThat(sender.peer.word(FETCHED + (long) work.id * SLOT))
                            .isEqualTo(additions++);
                default -> {}
            }
        }
        assertThat(receiver.peer.word(COUNTER))
                .as("no atomic ran twice")
                .isBetween(
                        additions,
                        sender.work.stream()
                                .filter(work -> work.kind == Kind.FETCH_ADD)
                                .count());
    }

    private void checkNothingIsLeft(End a, End b) {
        a.peer.close();
        b.peer.close();
        rig.run(10 * SECOND);
        assertThat(List.of(rig.resources("h1"), rig.resources("h2"))).allMatch(Map::isEmpty);
        assertThat(rig.isIdle()).as("no timer runs on").isTrue();
        assertThat(rig.count("packets.sent") + rig.count("packets.copied"))
                .isEqualTo(rig.count("packets.delivered") + rig.count("packets.dropped"));
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
