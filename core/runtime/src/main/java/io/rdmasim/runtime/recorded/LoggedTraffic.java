package io.rdmasim.runtime.recorded;

import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.Frame;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The packets in a run's inboxes.
 *
 * @param end the run's duration if it has finished, otherwise the time it had reached when its scenario was read
 */
record LoggedTraffic(
        IntFunction<MessageReader> inboxes, ShardMap map, boolean finished, long end, Map<Integer, Long> digests)
        implements RecordedTraffic {
    @Override
    public Inbox inbox(int shard, IntPredicate sources) {
        return new Reader(inboxes.apply(shard), sources);
    }

    /**
     * Returns the time up to which a shard's traffic is recorded. The hub holds a shard's packets until that shard's
     * turn, so the hub's traffic is complete only up to the slowest shard.
     */
    @Override
    public long extent(int shard) {
        if (finished) {
            return end;
        }
        long[] reached = new long[map.count()];
        try (MessageReader reports = inboxes.apply(Parties.HUB)) {
            for (MessageReader.Envelope next = reports.nextStored(); next != null; next = reports.nextStored()) {
                if (next.key().getSource() != Parties.REMOTE) {
                    reached[next.key().getSource()] = reports.parse(next, RoundMessage.parser())
                            .getReport()
                            .getRanUntil();
                }
            }
        }
        return Math.min(
                end, shard == Parties.HUB ? Arrays.stream(reached).skip(1).min().orElse(0) : reached[shard]);
    }

    private final class Reader implements Inbox {
        private final MessageReader messages;
        private final IntPredicate sources;
        private Iterator<LinkTraffic> links = Collections.emptyIterator();
        private MessageReader.@Nullable Envelope last;

        Reader(MessageReader messages, IntPredicate sources) {
            this.messages = messages;
            this.sources = sources;
        }

        @Override
        public @Nullable LinkTraffic next() {
            while (!links.hasNext()) {
                MessageReader.Envelope envelope = messages.nextStored();
                if (envelope == null) {
                    requireWhole();
                    return null;
                }
                if (envelope.key().getSource() == Parties.REMOTE) {
                    continue;
                }
                if (envelope.key().getSource() == Parties.HUB || envelope.key().getDestination() == Parties.HUB) {
                    last = envelope;
                }
                if (sources.test(envelope.key().getSource())) {
                    links = messages.parse(envelope, RoundMessage.parser())
                            .getTrafficList()
                            .iterator();
                }
            }
            return links.next();
        }

        @Override
        public List<Frame> decode(LinkTraffic traffic) {
            return messages.decode(traffic);
        }

        @Override
        public void close() {
            messages.close();
        }

        private void requireWhole() {
            RoundMessage message =
                    last == null ? RoundMessage.getDefaultInstance() : messages.parse(last, RoundMessage.parser());
            long reached = Math.max(
                    message.getGrant().getHorizon(), message.getReport().getRanUntil());
            if (finished && reached < end) {
                throw new InfrastructureException(
                        "the run finished, but its packets topic ends at " + Units.formatTime(reached));
            }
        }
    }
}
