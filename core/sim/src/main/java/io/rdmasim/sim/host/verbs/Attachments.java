package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which queue pairs take which multicast groups' datagrams. */
final class Attachments {
    private final DeviceAttributes limits;
    private final Map<Gid, Set<Qp>> groups = new LinkedHashMap<>();

    Attachments(DeviceAttributes limits) {
        this.limits = limits;
    }

    int size() {
        return groups.size();
    }

    boolean has(Gid group) {
        return groups.containsKey(group);
    }

    /** Attaches the QP to the group. Returns false if it was attached already. */
    boolean attach(Gid group, Qp qp) {
        Set<Qp> members = groups.getOrDefault(group, new LinkedHashSet<>());
        if (members.isEmpty()
                ? groups.size() == limits.maxMcastGroups()
                : members.size() == limits.maxMcastQpAttach() && !members.contains(qp)) {
            throw new RdmaException(Errno.ENOMEM, "the adapter's multicast table is full");
        }
        groups.put(group, members);
        return members.add(qp);
    }

    /** Detaches the QP from the group. Returns false if it was not attached. */
    boolean detach(Gid group, Qp qp) {
        Set<Qp> members = groups.get(group);
        boolean removed = members != null && members.remove(qp);
        groups.values().removeIf(Set::isEmpty);
        return removed;
    }

    void detachAll(Qp qp) {
        groups.values().removeIf(members -> members.remove(qp) && members.isEmpty());
    }

    /** Gives a packet to every QP in its group. Returns null if any accepts it, and otherwise why it was dropped. */
    @Nullable
    DropReason deliver(Packet packet, Port port) {
        DropReason refusal = DropReason.NO_QP;
        for (Qp qp : groups.getOrDefault(packet.route().destination(), Collections.emptySet())) {
            DropReason own = qp.receive(packet, port);
            refusal = refusal == null ? null : own;
        }
        return refusal;
    }
}
