package io.rdmasim.sim.ulp.collective;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of an all-to-all. In each round every rank sends its block to one rank and receives from another, and it
 * starts the next round when both are done. As in ncclP2pSchedule, all ranks of a machine turn to the same other machine at
 * once. Blocks for the rank's own machine take no time.
 */
final class PairwiseLane extends Lane {
    /** NCCL_P2P_NET_CHUNKSIZE. */
    private static final int SLICE_BYTES = 128 << 10;

    /** A connection is null where the other rank is on this machine. */
    private record Round(@Nullable Connection out, @Nullable Connection in) {}

    private final Ranks ranks;
    private final long blockBytes;
    private final long slices;
    private final List<Round> rounds = new ArrayList<>();
    private int round;
    private long sent;
    private long received;

    /** {@code group} is a number of ranks that divides those of every machine. */
    private PairwiseLane(Network network, CollectiveJob job, int rank, int group) {
        super(network);
        ranks = job.ranks();
        blockBytes = job.size() / ranks.count();
        slices = Math.max(1, divideUp(blockBytes, SLICE_BYTES));
        for (int distance = group; distance < ranks.count(); distance++) {
            int groups = distance / group;
            int places = distance % group;
            rounds.add(new Round(
                    open(job, rank, shifted(rank, group, groups, places)),
                    open(job, shifted(rank, group, -groups, -places), rank)));
        }
    }

    /** Makes a lane for each rank of a machine. */
    static List<Lane> allOf(Network network, CollectiveJob job, int machine) {
        int group = IntStream.range(0, job.ranks().machines())
                .mapToObj(each -> BigInteger.valueOf(job.ranks().countOn(each)))
                .reduce(BigInteger.ZERO, BigInteger::gcd)
                .intValue();
        return job.ranks()
                .on(machine)
                .<Lane>mapToObj(rank -> new PairwiseLane(network, job, rank, group))
                .toList();
    }

    @Override
    void rewind() {
        enter(0);
    }

    @Override
    void advance() {
        while (!isDone()) {
            Connection out = rounds.get(round).out;
            Connection in = rounds.get(round).in;
            for (; out != null && sent < slices && out.canSend(); sent++) {
                out.send(patternOf(out.link, sent), bytesOf(sent));
            }
            for (; in != null && received < slices && in.hasSlice(); received++) {
                network.checked(bytesOf(received), in.take(patternOf(in.link, received), bytesOf(received)));
            }
            if (isSending(out) || (in != null && received < slices)) {
                return;
            }
            enter(round + 1);
        }
    }

    @Override
    boolean isDone() {
        return round == rounds.size();
    }

    @Override
    Connection awaited() {
        Round now = rounds.get(round);
        return requireNonNull(isSending(now.out) ? now.out : now.in);
    }

    private boolean isSending(@Nullable Connection out) {
        return out != null && (sent < slices || out.awaitsAck());
    }

    private void enter(int next) {
        round = next;
        sent = 0;
        received = 0;
    }

    private int shifted(int rank, int group, int groups, int places) {
        return Math.floorMod(rank / group + groups, ranks.count() / group) * group
                + Math.floorMod(rank + places, group);
    }

    /** With PXN a block first moves, inside its machine, to the adapter that is on its destination's rail. */
    private @Nullable Connection open(CollectiveJob job, int from, int to) {
        if (ranks.machineOf(from) == ranks.machineOf(to)) {
            return null;
        }
        int via = job.pxn() ? ranks.onRailOf(to, ranks.machineOf(from)).orElse(from) : from;
        return network.open(new Link(from, via, to), this, bytesOf(0));
    }

    private long patternOf(Link link, long slice) {
        return patternOf(((long) link.from() * ranks.count() + link.to()) * slices + slice);
    }

    private int bytesOf(long slice) {
        return (int) Math.min(SLICE_BYTES, blockBytes - slice * SLICE_BYTES);
    }
}
