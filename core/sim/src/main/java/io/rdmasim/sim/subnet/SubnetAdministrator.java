package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.host.Kernel;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.MemberRecord;
import io.rdmasim.sim.wire.PathRecord;
import org.jspecify.annotations.Nullable;

/** Answers path queries and multicast joins, one at a time, from the subnet that the manager last configured. */
final class SubnetAdministrator {
    /** OpenSM's default subnet timeout: about a second. */
    private static final int PACKET_LIFE_TIME = 18;

    private final MadLayer mads;
    private final Recorder recorder;
    private final WorkQueue queue;
    private final MulticastGroups groups;
    private @Nullable Subnet subnet;

    SubnetAdministrator(Kernel kernel, long queryTime, MulticastGroups groups) {
        this.groups = groups;
        mads = kernel.mads();
        recorder = kernel.adapter().recorder();
        queue = new WorkQueue(kernel.clock(), () -> queryTime);
        mads.register(Mad.CLASS_SA, this::received);
    }

    void serve(Subnet configured) {
        subnet = configured;
        groups.serve(configured);
    }

    /** Until its first sweep is done a manager has nothing to tell, and stays silent. */
    private void received(Mad query, Path from) {
        recorder.count(Counter.SA_QUERIES);
        boolean path = query.attribute() == PathRecord.ATTRIBUTE && query.method() == Mad.GET;
        boolean membership = query.attribute() == MemberRecord.ATTRIBUTE
                && (query.method() == Mad.SET || query.method() == Mad.DELETE);
        if (subnet == null || !(path || membership)) {
            return;
        }
        queue.add(() -> mads.send(path ? answer(query) : groups.answer(query), from));
        recorder.observer().reached(Peak.SA_QUEUE, queue.length());
    }

    private Mad answer(Mad query) {
        PathRecord asked = PathRecord.decode(query);
        SubnetPort source = requireNonNull(subnet).endPort(asked.sgid().guid());
        SubnetPort destination = requireNonNull(subnet).endPort(asked.dgid().guid());
        PathRecord path = source == null || destination == null ? null : trace(asked, source, destination);
        return path == null ? asked.answer(query, PathRecord.STATUS_NO_RECORDS) : path.answer(query, Mad.STATUS_OK);
    }

    /** Follows the tables, to find the narrowest link on the way. */
    private static @Nullable PathRecord trace(PathRecord asked, SubnetPort source, SubnetPort destination) {
        int mtu = source.info().mtu();
        LinkRate rate = source.info().rate();
        for (SubnetPort at = source; at != destination; ) {
            if (at.node.isSwitch) {
                at = at.node.ports[at.node.table().portFor(destination.lid)];
            }
            if (at != destination) {
                at = at.peer;
            }
            if (at == null) {
                return null;
            }
            mtu = Math.min(mtu, at.info().mtu());
            rate = at.info().rate().nominalGbps() < rate.nominalGbps()
                    ? at.info().rate()
                    : rate;
        }
        int lifeTime = source == destination ? 0 : PACKET_LIFE_TIME;
        return new PathRecord(
                asked.serviceId(),
                asked.dgid(),
                asked.sgid(),
                destination.lid,
                source.lid,
                0,
                0,
                mtu,
                rate.pathRateCode(),
                lifeTime);
    }
}
