package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.event.SubnetEvent.QueryOutcome;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.ClassPortInfo;
import io.rdmasim.sim.wire.InformInfo;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.MemberRecord;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.SaMad;
import io.rdmasim.sim.wire.SaRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The subnet administrator (SA). It answers queries and joins one at a time, from the last configured subnet. */
final class SubnetAdministrator {
    /** A request that will wait this long is reported as late, because few clients have a longer timeout. */
    private static final long LONG_WAIT = 100 * Time.MILLISECOND;

    private final MadLayer mads;
    private final SmSettings settings;
    private final Recorder recorder;

    private final Clock clock;
    private final WorkQueue queue;
    private final MulticastGroups groups;
    private final Subscriptions subscriptions;
    private @Nullable Subnet subnet;

    /** How long the request that was served last had waited. */
    private long lastWait;

    SubnetAdministrator(MadHost site, SmSettings settings) {
        this.settings = settings;
        mads = site.mads();
        recorder = site.node().recorder();

        clock = new Clock(site.node(), "subnet administrator");
        queue = new WorkQueue(clock, settings.timers()::queryTime);
        groups = new MulticastGroups(
                new SmpQueue(site, settings.timers()), settings.ports().broadcastMtu());
        subscriptions = new Subscriptions(site, settings.timers());
        mads.register(Mad.CLASS_SA, this::received);
    }

    void close() {
        clock.stop();
        groups.close();
        mads.unregister(Mad.CLASS_SA);
    }

    int queueLength() {
        return queue.length();
    }

    void serve(Subnet configured) {
        subnet = configured;
        groups.serve(configured);
    }

    /** Tells subscribers which ports have come and gone since the last call. */
    void announceChanges() {
        subscriptions.announce(requireNonNull(subnet));
    }

    void report(Notice notice) {
        subscriptions.report(notice);
    }

    /**
     * Queues a request. Requests are dropped until the first sweep has configured the subnet (OpenSM's
     * sa_mad_ctrl_rcv_callback, after C15-0.1.3 in the specification). Queries are also dropped silently when the SA is
     * overloaded (sa_mad_ctrl_process).
     */
    private void received(Mad request, Path from) {
        recorder.count(Counter.SA_QUERIES);
        if (subnet == null) {
            record(QueryOutcome.NOT_READY, from);
            return;
        }
        long limit = settings.timers().maxQueueTime();
        boolean isQuery = request.method() == Mad.GET || request.method() == Mad.GET_TABLE;
        if (isQuery && limit > 0 && lastWait > limit && queue.length() > 1) {
            recorder.count(Counter.SA_DROPPED);
            record(QueryOutcome.SHED, from);
            return;
        }
        if (expectedWait() >= LONG_WAIT) {
            record(QueryOutcome.LATE, from);
        }
        long since = clock.now();
        queue.add(() -> {
            lastWait = clock.now() - settings.timers().queryTime() - since;
            mads.send(isQuery ? answer(request, requireNonNull(subnet), from) : change(request, from), from);
        });
        recorder.observer().reached(Peak.SA_QUEUE, queue.length());
    }

    private long expectedWait() {
        return (queue.length() + 1) * settings.timers().queryTime();
    }

    private void record(QueryOutcome outcome, Path from) {
        recorder.emit(new SubnetEvent.SaBehind(
                recorder.now(), recorder.node(), outcome, from.lid(), queue.length(), expectedWait()));
    }

    private Mad change(Mad request, Path from) {
        if (request.attribute() == MemberRecord.ATTRIBUTE
                && (request.method() == Mad.SET || request.method() == Mad.DELETE)) {
            return groups.answer(request);
        }
        return request.attribute() == InformInfo.ATTRIBUTE && request.method() == Mad.SET
                ? subscriptions.answer(request, from)
                : refuse(request, Mad.STATUS_UNSUPPORTED);
    }

    private Mad findPaths(Mad query, Subnet current, Path from) {
        PathSearch search = new PathSearch(current, settings.ports(), query);
        List<Payload> paths = new ArrayList<>(1);
        search.paths().forEach(path -> paths.add(path.encode()));
        if (paths.isEmpty()) {
            recorder.emit(new SubnetEvent.NoPath(
                    recorder.now(), recorder.node(), search.gap(), from.lid(), search.destinationGuid()));
        }
        return select(query, paths);
    }

    private Mad answer(Mad query, Subnet current, Path from) {
        long components = SaMad.components(query);
        if (query.attribute() == ClassPortInfo.ATTRIBUTE) {
            return select(query, List.of(ClassPortInfo.encode(2, 0)));
        }
        if (query.attribute() == PathRecord.ATTRIBUTE) {
            return PathSearch.namesAnEnd(components)
                    ? findPaths(query, current, from)
                    : refuse(query, SaMad.STATUS_TOO_FEW_COMPONENTS);
        }
        SaRecord kind = SaRecord.of(query.attribute()).orElse(null);
        if (kind == null || !kind.canSelectBy(components)) {
            return refuse(query, kind == null ? Mad.STATUS_UNSUPPORTED : SaMad.STATUS_INVALID);
        }
        Payload wanted = SaMad.record(query);
        Stream<Payload> all = switch (kind) {
            case NODE -> current.endPorts.stream().map(SubnetPort::nodeRecord);
            case PORT ->
                current.endPorts.stream()
                        .flatMap(port -> port.node.isSwitch ? Arrays.stream(port.node.ports) : Stream.of(port))
                        .filter(port -> port.info != null)
                        .map(port -> SaRecord.port(port.ownersLid(), port.number, port.info()));
            case LINK -> current.linkEnds.stream().map(SubnetPort::linkRecord);
            case MEMBER -> groups.records().map(MemberRecord::encode);
        };
        return select(
                query,
                all.filter(record -> kind.matches(components, wanted, record)).toList());
    }

    /**
     * Builds the response from the matching records. A Get fails unless exactly one record matches (osm_sa_respond).
     */
    private static Mad select(Mad query, List<Payload> records) {
        return query.method() == Mad.GET_TABLE || records.size() == 1
                ? SaMad.response(query, Mad.STATUS_OK, records)
                : refuse(query, records.isEmpty() ? SaMad.STATUS_NO_RECORDS : SaMad.STATUS_TOO_MANY_RECORDS);
    }

    private static Mad refuse(Mad request, int status) {
        return SaMad.response(request, status, List.of());
    }
}
