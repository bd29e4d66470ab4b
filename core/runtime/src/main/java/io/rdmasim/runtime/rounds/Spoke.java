package io.rdmasim.runtime.rounds;

import io.rdmasim.api.Time;
import io.rdmasim.proto.Announcement;
import io.rdmasim.proto.Grant;
import io.rdmasim.proto.Report;
import io.rdmasim.proto.RoundMessage;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** Any shard but the hub. It runs when it is granted a horizon, and reports back. */
final class Spoke {
    private final ShardSession session;
    /** The messages that have arrived but are not needed yet, by source shard. */
    private final List<ArrayDeque<ShardSession.Received>> arrived;

    Spoke(ShardSession session) {
        this.session = session;
        arrived = Stream.generate(() -> new ArrayDeque<ShardSession.Received>())
                .limit(session.map.count())
                .toList();
    }

    void run() {
        while (true) {
            ShardSession.Received turn = nextFrom(Parties.HUB);
            Grant grant = turn.message().getGrant();
            long round = turn.key().getRound();
            session.accept(turn.message());
            grant.getFaultsList().forEach(session::addFault);
            grant.getSendersList()
                    .forEach(sender -> session.accept(nextFrom(sender).message()));
            if (grant.getLast() && grant.getHorizon() < session.scenario.duration()) {
                session.endAt(grant.getHorizon());
            }
            session.run(round, grant.getHorizon(), grant.getTick());
            report(round, grant.getHorizon());
            if (grant.getLast()) {
                session.finish(round, grant.getHorizon());
                return;
            }
        }
    }

    private ShardSession.Received nextFrom(int source) {
        while (arrived.get(source).isEmpty()) {
            ShardLog.Entry message = session.await();
            // What the shard has written to itself is only there for replay.
            if (message.key().getSource() != session.index) {
                ShardSession.Received received = session.parse(message);
                arrived.get(received.key().getSource()).add(received);
            }
        }
        return arrived.get(source).remove();
    }

    private void report(long round, long horizon) {
        Report.Builder report = Report.newBuilder().setRanUntil(horizon).setNextTime(session.nextTime());
        for (int other = 0; other < session.map.count(); other++) {
            long earliest = session.earliestFor(other);
            if (earliest != Time.NEVER && other != session.index) {
                report.addSent(Announcement.newBuilder().setShard(other).setEarliestArrival(earliest));
            }
            // The hub's packets travel with the report.
            if (earliest != Time.NEVER && other != Parties.HUB) {
                session.send(other, round, RoundMessage.newBuilder());
            }
        }
        session.send(Parties.HUB, round, RoundMessage.newBuilder().setReport(report));
    }
}
