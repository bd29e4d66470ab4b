package io.rdmasim.sim.ulp.ipoib;

import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.QueuePair;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.host.sa.MulticastClient;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.MemberRecord;
import org.jspecify.annotations.Nullable;

/** An interface's membership of the broadcast group, which carries its ARP requests. */
final class BroadcastGroup implements MulticastClient.Member {
    static final int QKEY = 0x0b1b;

    private static final Gid GROUP = MulticastClient.BROADCAST;
    private static final long LONGEST_BACKOFF = 16 * SECOND;

    private record Membership(int lid, AddressHandle handle) {}

    private final IpoibInterface owner;
    private final QueuePair qp;
    private final MulticastClient client;
    private final Timer retry;
    private long backoff;
    private @Nullable Membership membership;

    BroadcastGroup(IpoibInterface owner, QueuePair qp, MulticastClient client) {
        this.owner = owner;
        this.qp = qp;
        this.client = client;
        retry = owner.driver.clock().timer(() -> client.join(GROUP, QKEY, this));
        recordMembership(0);
    }

    boolean isJoined() {
        return membership != null;
    }

    AddressHandle handle() {
        return requireNonNull(membership).handle;
    }

    void join() {
        backoff = SECOND;
        client.join(GROUP, QKEY, this);
    }

    /**
     * Drops the membership locally. No leave is sent, because the subnet administrator forgets a port that goes down
     * and treats a second join as the same membership.
     */
    void forget() {
        Membership old = membership;
        membership = null;
        client.portLost();
        retry.cancel();
        if (old != null) {
            qp.detachMulticast(GROUP, old.lid);
            owner.retire(old.handle);
            recordMembership(0);
        }
    }

    @Override
    public void joined(MemberRecord record) {
        qp.attachMulticast(GROUP, record.lid());
        membership = new Membership(
                record.lid(),
                owner.driver
                        .pd()
                        .createAh(AhAttributes.global(owner.port.number(), record.lid(), GROUP, 0)
                                .withHopLimit(0)));
        recordMembership(0);
        owner.joined(record.mtu());
    }

    @Override
    public void failed(Errno error) {
        if (error != Errno.ENETRESET) {
            owner.log("multicast join failed for %s, status %d", LinkAddress.inFull(GROUP), -error.number());
            recordMembership(-error.number());
            retry.arm(backoff);
            backoff = Math.min(2 * backoff, LONGEST_BACKOFF);
        }
    }

    private void recordMembership(int status) {
        Recorder recorder = owner.driver.recorder();
        recorder.emit(new DriverEvent.BroadcastMembership(
                recorder.now(), recorder.node(), owner.port.number(), isJoined(), status));
    }
}
