package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.event.WaitEvent.Awaited;
import io.rdmasim.sim.event.WaitEvent.QueuePair;
import io.rdmasim.sim.event.WaitEvent.Work;
import io.rdmasim.sim.host.verbs.WorkQueues;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The work that was unfinished at the end of the run: what apps had declared, and the queue pairs, attempts, writers and
 * half-open connections that were waiting whether declared or not.
 */
final class UnfinishedWork implements Rule {

    /** One app on one machine. */
    private record Owner(int machine, int app) {}

    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        new Search(inquiry, failures).run();
    }

    private static final class Search {
        private final Inquiry inquiry;
        private final History history;
        private final Failures failures;
        private final Waits waits;

        // A piece of declared work takes what it waits for out of these, so that nothing is reported twice.
        private final Map<Owner, List<QueuePair>> qps;
        private final Map<Owner, List<WaitEvent.Id>> ids;
        private final List<WaitEvent.Writer> writers;
        private final Set<List<Integer>> reported = new HashSet<>();
        private @Nullable Map<Integer, List<FailureEvent>> byMachine;

        Search(Inquiry inquiry, Failures failures) {
            this.inquiry = inquiry;
            this.failures = failures;
            history = inquiry.history();
            waits = new Waits(inquiry);
            qps = history.all(QueuePair.class)
                    .collect(Collectors.groupingBy(
                            qp -> ownerOf(qp, qp.app()), LinkedHashMap::new, Collectors.toCollection(ArrayList::new)));
            ids = history.all(WaitEvent.Id.class)
                    .collect(Collectors.groupingBy(
                            id -> ownerOf(id, id.app()), LinkedHashMap::new, Collectors.toCollection(ArrayList::new)));
            writers = history.all(WaitEvent.Writer.class)
                    .filter(Waits::missesWakeUp)
                    .collect(Collectors.toCollection(ArrayList::new));
        }

        void run() {
            List<Work> declared = history.all(Work.class).toList();
            Set<Owner> declaring =
                    declared.stream().map(work -> ownerOf(work, work.app())).collect(Collectors.toSet());
            declared.forEach(this::reportDeclared);
            qps.forEach((process, own) -> own.forEach(qp -> {
                if (Waits.isStalled(qp)) {
                    report(qp, "", () -> waits.ofStalled(qp));
                } else if (qp.awaits() == Awaited.MESSAGE && !declaring.contains(process)) {
                    // A real program that waits for a message may be an idle server, unless that message cannot come.
                    waits.ofLostMessage(qp)
                            .filter(Cause::involvesFaultOrLoss)
                            .ifPresent(cause -> report(qp, "", () -> cause));
                }
            }));
            ids.values().forEach(own -> own.forEach(id -> report(id, "", () -> waits.ofAttempt(id))));
            writers.forEach(writer -> report(writer, "", () -> waits.ofWriter(writer)));
            reportHalfOpen();
        }

        private void reportDeclared(Work work) {
            Owner process = ownerOf(work, work.app());
            List<QueuePair> own = qps.getOrDefault(process, new ArrayList<>());
            Optional<FaultEvent.Begin> stop = work.running()
                    ? inquiry.faults().during(work.node(), work.time(), work.time(), FaultEffect.PROCESS_PAUSE)
                    : inquiry.faults()
                            .last(work.node(), work.time(), FaultEffect.PROCESS_EXIT, FaultEffect.HOST_POWER_LOSS);
            if (stop.isPresent()) {
                report(work, work, () -> inquiry.faults().causeOf(stop.get()));
                return;
            }
            if (inquiry.tracer().collectives().isJob(work.app())) {
                // A job's ranks wait for each other, so its queue pairs are not explained one by one.
                own.clear();
                report(work, work, () -> inquiry.tracer().collectives().ofUnfinished(work.app()));
                return;
            }
            boolean idle = work.time() - work.idleSince() >= WorkQueues.STALL;
            // Work is not tied to a queue pair. Of several, it is the one that began to wait at the nearest time.
            Comparator<QueuePair> nearest = Comparator.comparingLong(qp -> Math.abs(qp.idleSince() - work.idleSince()));

            Optional<QueuePair> qp = own.stream()
                    .filter(Waits::isStalled)
                    .min(nearest)
                    .or(() -> own.stream()
                            .filter(each -> idle && each.awaits() == Awaited.MESSAGE)
                            .min(nearest));
            List<WaitEvent.Id> attempts = ids.getOrDefault(process, new ArrayList<>());
            Optional<WaitEvent.Writer> writer =
                    writers.stream().filter(each -> each.node() == work.node()).findFirst();
            if (writer.isPresent()) {
                writers.remove(writer.get());
                report(work, writer.get(), () -> waits.ofWriter(writer.get()));
            } else if (!attempts.isEmpty() && qp.filter(Waits::isStalled).isEmpty()) {
                WaitEvent.Id id = attempts.remove(0);
                report(work, id, () -> waits.ofAttempt(id));
            } else if (qp.isPresent()) {
                boolean certain = own.stream()
                                .filter(each -> Waits.isStalled(each) == Waits.isStalled(qp.get()))
                                .count()
                        == 1;
                own.remove(qp.get());
                report(
                        work,
                        qp.get(),
                        () -> certain ? ofQp(qp.get()) : ofQp(qp.get()).inferred());
            } else {
                report(
                        work,
                        work,
                        () -> own.stream()
                                .flatMap(each -> waits.ofSlow(each).stream())
                                .findFirst()
                                .or(() -> ofLastFailure(work))
                                .or(() -> idle
                                        ? AppErrors.ofUseInError(inquiry, work.node(), work.time())
                                        : Optional.empty())
                                .or(() -> idle
                                        ? inquiry.outages()
                                                .ofHost(work.node(), work.time(), work.time())
                                                .map(Cause::inferred)
                                        : Optional.empty())
                                .or(() -> idle
                                        ? inquiry.tracer().ofSilentTcp(work.node(), work.app(), work.time())
                                        : Optional.empty())
                                .orElseGet(() -> idle && own.isEmpty()
                                        ? Waits.runEnded()
                                        : Waits.runEnded().remedy("raise duration")));
            }
        }

        private Cause ofQp(QueuePair qp) {
            return Waits.isStalled(qp)
                    ? waits.ofStalled(qp)
                    : waits.ofLostMessage(qp).orElseGet(() -> waits.ofUnsentMessage(qp));
        }

        /**
         * Explains work that waits for nothing, by what ended its app's last connection since the work last made
         * progress.
         */
        private Optional<Cause> ofLastFailure(Work work) {
            List<FailureEvent> since = failuresAround(work.node()).stream()
                    .filter(event -> event.time() >= work.idleSince())
                    .toList();
            return since.stream()
                    .filter(event -> event instanceof ConnectionEvent ended
                            && ownerOf(event, ended.app()).equals(ownerOf(work, work.app())))
                    .reduce((earlier, later) -> later)
                    .map(inquiry.tracer()::follow)
                    .or(() -> since.stream()
                            .filter(event -> !(event instanceof ConnectionEvent))
                            .filter(event -> !(event instanceof AppEvent.CallFailed call) || call.app() == work.app())
                            .reduce((earlier, later) -> later)
                            .map(event -> inquiry.tracer().follow(event).inferred()));
        }

        /** Returns the failures of connections that have one end on a node's machine, whichever end saw them. */
        private List<FailureEvent> failuresAround(int node) {
            if (byMachine == null) {
                Map<Integer, List<FailureEvent>> index = new HashMap<>();
                history.all(FailureEvent.class)
                        .filter(event -> event instanceof ConnectionEvent
                                || event instanceof VerbsEvent.CompletionError
                                || event instanceof VerbsEvent.NeighbourTimeout
                                || event instanceof VerbsEvent.CallRefused
                                || event instanceof RdmaCmEvent.IdError
                                || event instanceof IbCmEvent.Refused
                                || event instanceof IbCmEvent.Timeout
                                || event instanceof AppEvent.CallFailed
                                || event instanceof AppEvent.GaveUp
                                || event instanceof AppEvent.TcpFailed)
                        .forEach(event -> IntStream.of(event.node(), history.peerOf(event))
                                .filter(end -> end >= 0)
                                .map(inquiry.topology()::leaderOf)
                                .distinct()
                                .forEach(machine -> index.computeIfAbsent(machine, unused -> new ArrayList<>())
                                        .add(event)));
                byMachine = index;
            }
            return byMachine.getOrDefault(inquiry.topology().leaderOf(node), List.of());
        }

        /** Reports the connections that an app still counts as up although their other end has failed. */
        private void reportHalfOpen() {
            Map<List<Integer>, ConnectionEvent.Established> up = new LinkedHashMap<>();
            history.all(ConnectionEvent.class).forEach(event -> {
                List<Integer> slot =
                        List.of(inquiry.topology().leaderOf(event.node()), event.app(), event.connection());
                if (event instanceof ConnectionEvent.Established established) {
                    up.put(slot, established);
                } else {
                    up.remove(slot);
                }
            });
            for (ConnectionEvent.Established connection : up.values()) {
                End made = history.endOf(connection);
                // What happened to the peer before the connection was up did not end it.
                End end = new End(
                        made.node(),
                        made.peer(),
                        made.localId(),
                        made.remoteId(),
                        made.qpn(),
                        made.peerQpn(),
                        connection.time(),
                        made.heard());
                if (made.localId() != 0
                        && !reported.contains(qpOf(connection))
                        && history.own(IbCmEvent.Close.class, end, Time.NEVER)
                                .findAny()
                                .isEmpty()) {
                    inquiry.tracer()
                            .ofPeersEnd(end, Time.NEVER)
                            .filter(Cause::involvesFaultOrLoss)
                            .ifPresent(cause -> failures.report(
                                    Symptom.HALF_OPEN,
                                    "",
                                    connection,
                                    () -> waits.halfOpen(end, cause)
                                            .ledTo(
                                                    "believed-up",
                                                    () ->
                                                            "connection %s of %s, made at %s, still counted as up when the run ended"
                                                                    .formatted(
                                                                            connection.connection(),
                                                                            history.name(connection),
                                                                            Quantities.at(connection.time())))));
                }
            }
        }

        private void report(Work work, Event seen, Supplier<Cause> reason) {
            report(
                    seen,
                    work.name(),
                    () -> reason.get()
                            .ledTo(
                                    "unfinished",
                                    () -> "the app '%s' on %s had not finished its work when the run ended"
                                            .formatted(work.name(), history.name(work))));
        }

        private void report(Event seen, String detail, Supplier<Cause> cause) {
            reported.add(qpOf(seen));
            failures.report(Symptom.UNFINISHED, detail, seen, cause);
        }

        private Owner ownerOf(Event event, int app) {
            return new Owner(inquiry.topology().leaderOf(event.node()), app);
        }

        private static List<Integer> qpOf(Event event) {
            return List.of(event.node(), event.qpn());
        }
    }
}
