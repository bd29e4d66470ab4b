package io.rdmasim.sim.host.sa;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.MemberRecord;
import io.rdmasim.sim.wire.SaMad;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A port's multicast memberships. A leave is sent to the subnet administrator only for a group's last member. */
public final class MulticastClient {
    /**
     * The MGID of IPoIB's broadcast group: link-local scope, the IPv4 signature, the default partition and
     * 255.255.255.255.
     */
    public static final Gid BROADCAST = new Gid(0xff12_401b_ffff_0000L, 0xffff_ffffL);

    private static final long TIMEOUT = 3 * SECOND;

    /** Takes the group's record once joined, and an error if the join fails or the membership is lost. */
    public interface Member {
        void joined(MemberRecord record);

        void failed(Errno error);
    }

    private record Join(MemberRecord wanted, long transactionId) {}

    private final MadLayer mads;
    private final Port port;
    private final Map<Member, Join> members = new LinkedHashMap<>();

    public MulticastClient(MadLayer mads, Port port) {
        this.mads = mads;
        this.port = port;
    }

    public void join(Gid group, int qkey, Member member) {
        MemberRecord wanted = new MemberRecord(group, Gid.of(port.guid()), qkey, 0, 0);
        long id = mads.newTransactionId();
        SaQuery.send(
                mads,
                port,
                wanted.join(id),
                TIMEOUT,
                response -> {
                    if (members.containsKey(member)) {
                        member.joined(MemberRecord.decode(SaMad.record(response)));
                    }
                },
                error -> {
                    if (members.remove(member) != null) {
                        member.failed(error);
                    }
                });
        members.put(member, new Join(wanted, id));
    }

    public void leave(Member member) {
        Join left = members.remove(member);
        if (left != null
                && members.values().stream().noneMatch(other -> other.wanted.equals(left.wanted))
                && port.smLid() != Lid.NONE) {
            SaQuery.send(mads, port, left.wanted.leave(mads.newTransactionId()), TIMEOUT, response -> {}, error -> {});
        }
    }

    /** The administrator has forgotten the port, so its members must join again. */
    public void portLost() {
        List<Member> lost = List.copyOf(members.keySet());
        // The response to an old join must not be mistaken for the response to the next one.
        members.values().forEach(join -> mads.cancel(join.transactionId));
        members.clear();
        lost.forEach(member -> member.failed(Errno.ENETRESET));
    }
}
