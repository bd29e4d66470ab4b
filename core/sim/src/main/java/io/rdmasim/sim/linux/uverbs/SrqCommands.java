package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.host.verbs.Pd;
import io.rdmasim.sim.host.verbs.Srq;
import io.rdmasim.sim.linux.UserMemory;
import org.jspecify.annotations.Nullable;

/** The commands on shared receive queues, except the one that posts. */
final class SrqCommands {
    private static final int MAX_WR = 1;
    private static final int LIMIT = 2;

    private SrqCommands() {}

    static void create(UserContext context, Request request) {
        long userHandle = request.in.getLong();
        Pd pd = context.handles.get(request.in.getInt(), Pd.class);
        int depth = request.in.getInt();
        int maxSge = request.in.getInt();
        request.requireDriverRoom(context.rings == null ? 0 : RxeRing.INFO_BYTES + Integer.BYTES);
        int handle = context.handles.add(() -> wrap(context.rings, pd, (Srq) pd.createSrq(depth, maxSge)));
        UserSrq made = context.handles.get(handle, UserSrq.class);
        Srq srq = made.srq();
        context.reportEvents(srq, userHandle);
        request.out.putInt(handle).putInt(srq.depth()).putInt(srq.maxSge());
        RxeReceiveQueue receives = made.receives();
        if (receives != null) {
            request.append(receives.ring
                    .describe(UserMemory.newStruct(RxeRing.INFO_BYTES + Integer.BYTES))
                    .putInt(srq.number()));
        }
    }

    static void modify(UserContext context, Request request) {
        Srq srq = context.handles.get(request.in.getInt(), UserSrq.class).srq();
        int mask = request.in.getInt();
        require((mask & MAX_WR) == 0, EINVAL); // The device does not claim SRQ_RESIZE.
        AhEncoding.skip(request.in, Integer.BYTES);
        if ((mask & LIMIT) != 0) {
            srq.setLimit(request.in.getInt());
        }
    }

    static void query(UserContext context, Request request) {
        Srq srq = context.handles.get(request.in.getInt(), UserSrq.class).srq();
        request.out.putInt(srq.depth()).putInt(srq.maxSge()).putInt(srq.limit());
    }

    static void destroy(UserContext context, Request request) {
        context.handles.remove(request.in.getInt(), UserSrq.class, user -> {
            user.srq().destroy();
            request.out.putInt(context.retireEvents(user.srq()));
            RxeReceiveQueue receives = user.receives();
            if (receives != null) {
                requireNonNull(context.rings).remove(receives.ring);
            }
        });
    }

    private static UserSrq wrap(@Nullable RxeRings rings, Pd pd, Srq srq) {
        RxeReceiveQueue receives = rings == null ? null : new RxeReceiveQueue(rings, pd, srq.depth(), srq.maxSge());
        if (receives != null) {
            srq.receiveFrom(receives);
        }
        return new UserSrq(srq, receives);
    }
}
