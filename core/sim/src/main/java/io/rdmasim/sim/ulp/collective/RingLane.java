package io.rdmasim.sim.ulp.collective;

import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.LongArrayQueue;

/**
 * One machine's part of one ring, for an all-reduce or an all-gather.
 *
 * <p>Each of the N ranks starts one chunk round the ring. In an all-reduce a chunk makes 2(N-1) hops, and each of the first N
 * ranks on its way adds its own data. In an all-gather it makes N-1 hops unchanged. Hops inside a machine take no time, so a
 * machine with L ranks sends L chunks of its own, and then each chunk that has come in. Data beyond one chunk for each rank goes
 * round in further loops, and chunks travel in slices, so that a machine can pass on the start of one before it has the end.
 *
 * <p>A slice's bytes are a pattern, which stands for a number: rank r contributes r + 1 times the pattern of that piece. A
 * machine adds its ranks' numbers to what it has received, and the next one compares the bytes with the sum that should have
 * formed by then.
 */
final class RingLane extends Lane {
    /** Half of NCCL's buffer of 4 MiB. */
    private static final int MAX_CHUNK_BYTES = 2 << 20;
    /** NCCL cuts a chunk in two, on each of the two channels of an adapter. */
    private static final int MAX_SLICES = 4;
    /** NCCL does not cut a chunk into slices below this size. */
    private static final int MIN_SLICE_BYTES = 32 << 10;

    private final int ranks;
    private final int firstRank;
    private final int localRanks;
    private final int ring;
    private final int rings;
    private final int hops;
    /** How many ranks add their data to a chunk. */
    private final int contributors;

    private final int slicesPerChunk;
    private final long elements;
    /** Into how many slices the data is cut, over all rings. */
    private final long pieces;
    /** How many slices cross each link in a step. */
    private final long total;

    private final Connection in;
    private final Connection out;
    /** The sums in the slices that have come in and have not gone on. */
    private final LongArrayQueue held = new LongArrayQueue();

    private long received;
    private long sent;

    private RingLane(Network network, CollectiveJob job, int machine, int ring, Link inward, Link outward) {
        super(network);
        this.ring = ring;
        ranks = job.ranks().count();
        firstRank = job.ranks().first(machine);
        localRanks = job.ranks().countOn(machine);
        rings = job.ranks().rings();
        boolean reduces = job.op() == CollectiveOp.ALL_REDUCE;
        hops = (reduces ? 2 : 1) * (ranks - 1);
        contributors = reduces ? ranks : 1;
        elements = job.size() / CollectiveOp.ELEMENT_BYTES;
        long share = divideUp(job.size(), (long) rings * ranks);
        long loops = Math.max(1, divideUp(share, MAX_CHUNK_BYTES));
        slicesPerChunk = (int) Math.max(1, Math.min(MAX_SLICES, share / loops / MIN_SLICE_BYTES));
        pieces = loops * slicesPerChunk * rings * ranks;
        total = loops * slicesPerChunk * hops;
        in = network.open(inward, this, bytesOf(0));
        out = network.open(outward, this, bytesOf(0));
    }

    /** Makes a machine's lanes. With {@code crossNic}, a ring enters each machine by the next ring's rail. */
    static List<Lane> allOf(Network network, CollectiveJob job, int machine) {
        Ranks ranks = job.ranks();
        List<Integer> before = ranks.railsOf(Math.floorMod(machine - 1, ranks.machines()));
        List<Integer> own = ranks.railsOf(machine);
        List<Integer> after = ranks.railsOf((machine + 1) % ranks.machines());
        List<Lane> lanes = new ArrayList<>();
        for (int ring = 0; ring < ranks.rings(); ring++) {
            int entry = job.crossNic() ? (ring + 1) % ranks.rings() : ring;
            Link inward = new Link(before.get(ring), before.get(ring), own.get(entry));
            Link outward = new Link(own.get(ring), own.get(ring), after.get(entry));
            lanes.add(new RingLane(network, job, machine, ring, inward, outward));
        }
        return lanes;
    }

    @Override
    void rewind() {
        received = 0;
        sent = 0;
        held.clear();
    }

    @Override
    void advance() {
        while (received < total && in.hasSlice()) {
            receive();
        }
        while (hasSliceToSend() && out.canSend()) {
            send();
        }
    }

    @Override
    boolean isDone() {
        return received == total && sent == total && !out.awaitsAck();
    }

    @Override
    Connection awaited() {
        return out.awaitsAck() || hasSliceToSend() ? out : in;
    }

    private boolean hasSliceToSend() {
        return sent < Math.min(total, received + lead());
    }

    /** By how many slices the machine's sending may be ahead of its receiving. */
    private int lead() {
        return localRanks * slicesPerChunk;
    }

    private void receive() {
        int hop = hopOf(received);
        int origin = Math.floorMod(firstRank - 1 - hop, ranks);
        long piece = pieceOf(received++, origin);
        long sum = sumFrom(origin, Math.min(hop + 1, contributors));
        boolean intact = in.take(sum * patternOf(piece), bytesOf(piece));
        network.checked(bytesOf(piece), intact);
        // Wrong data spoils the sum, and so reaches the ranks that follow.
        held.addLong(intact ? sum : 0);
    }

    private void send() {
        int hop = hopOf(sent);
        // The first chunks of a later loop are the machine's own, but its ranks start them only as they finish the loop
        // before.
        long passed = sent < lead() ? 0 : held.pollLong();
        long sum = hop < localRanks ? 0 : passed;
        for (int local = 0; local < localRanks; local++) {
            int place = hop - localRanks + 1 + local;
            sum += place >= 0 && place < contributors ? firstRank + local + 1 : 0;
        }
        long piece = pieceOf(sent++, Math.floorMod(firstRank + localRanks - 1 - hop, ranks));
        out.send(sum * patternOf(piece), bytesOf(piece));
    }

    private int hopOf(long slice) {
        return (int) (slice / slicesPerChunk % hops);
    }

    /** Returns which piece of the data a link's slice carries, if its chunk started at the rank {@code origin}. */
    private long pieceOf(long slice, int origin) {
        long loop = slice / slicesPerChunk / hops;
        return ((loop * slicesPerChunk + slice % slicesPerChunk) * rings + ring) * ranks + origin;
    }

    /** The elements that do not divide go to the first pieces, one to each. */
    private int bytesOf(long piece) {
        return (int) (elements / pieces + (piece < elements % pieces ? 1 : 0)) * CollectiveOp.ELEMENT_BYTES;
    }

    /** Returns the sum of the contributions of {@code count} ranks, counted round the ring from {@code origin}. */
    private long sumFrom(int origin, int count) {
        int end = origin + count;
        return sumBelow(Math.min(end, ranks)) - sumBelow(origin) + sumBelow(Math.max(0, end - ranks));
    }

    private static long sumBelow(long rank) {
        return rank * (rank + 1) / 2;
    }
}
