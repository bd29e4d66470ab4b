package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Gid;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.host.verbs.Pd;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.List;

/** The commands on queue pairs, except those that post. */
final class QpCommands {
    /** The types that the model has, in the order of ibv_qp_type, from {@link #FIRST_TYPE} on. */
    private static final List<QpType> TYPES = List.of(QpType.RC, QpType.UC, QpType.UD);

    private static final int FIRST_TYPE = 2;

    /** RAW_PACKET, XRC_SEND, XRC_RECV and DRIVER. */
    private static final List<Integer> MISSING_TYPES = List.of(8, 9, 10, 0xff);

    private static final int MODIFY_HANDLE_AT = 2 * AhEncoding.BYTES;

    private QpCommands() {}

    static void create(UserContext context, Request request) {
        ByteBuffer in = request.in;
        long userHandle = in.getLong();
        int pdHandle = in.getInt();
        int sendHandle = in.getInt();
        int receiveHandle = in.getInt();
        int srqHandle = in.getInt();
        QpCapacity wanted = QpEncoding.getCapacity(in);
        boolean signalsAll = in.get() != 0;
        QpType type = typeOf(AhEncoding.getByte(in));
        boolean shared = in.get() != 0;
        AhEncoding.skip(in, 1);
        // The rest of an extended command asks for receive-side scaling, or holds creation flags.
        require(!request.command.isExtended() || in.getLong() == 0, EOPNOTSUPP);
        Pd pd = context.handles.get(pdHandle, Pd.class);
        // Inline data is passed to the model as a buffer, so a send queue always has room for one.
        QpCapacity capacity = new QpCapacity(
                wanted.maxSend(),
                shared ? 0 : wanted.maxRecv(),
                wanted.maxSendSge() == 0 ? 1 : wanted.maxSendSge(),
                shared ? 0 : wanted.maxRecvSge(),
                wanted.maxInlineData());
        QpInit init = new QpInit(
                type,
                context.handles.get(sendHandle, UserCq.class).cq,
                context.handles.get(receiveHandle, UserCq.class).cq,
                capacity,
                shared ? context.handles.get(srqHandle, UserSrq.class).srq() : null);
        request.requireDriverRoom(context.rings == null ? 0 : 2 * RxeRing.INFO_BYTES);
        int handle = context.handles.add(() -> wrap(context, (Qp) pd.createQp(init), signalsAll));
        UserQp made = context.handles.get(handle, UserQp.class);
        context.reportEvents(made.qp(), userHandle);
        QpEncoding.putCapacity(
                request.out.putInt(handle).putInt(made.qp().number()), made.qp().capacity());
        request.out.putInt(0);
        request.endResponse();
        describeRings(request, made);
    }

    static void query(UserContext context, Request request) {
        UserQp user = context.handles.get(request.in.getInt(), UserQp.class);
        Qp qp = user.qp();
        QpEncoding.putQueryResponse(request.out, qp.query(), qp.capacity(), qp.isDraining(), user.signalsAll());
    }

    static void modify(UserContext context, Request request) {
        UserQp user = context.handles.get(request.in.getInt(request.in.position() + MODIFY_HANDLE_AT), UserQp.class);
        QpAttributes change = QpEncoding.getModify(request.in);
        if (change.mask().contains(QpAttr.AV)) {
            change.path(NeighbourWait.resolve(
                    context, request.call, change.path(), user.qp().number()));
        }
        user.qp().modify(change);
        RxeSendQueue sends = user.sends();
        if (sends != null) {
            sends.modified();
        }
    }

    static void destroy(UserContext context, Request request) {
        context.handles.remove(request.in.getInt(), UserQp.class, user -> {
            user.qp().destroy();
            request.out.putInt(context.retireEvents(user.qp()));
            if (context.rings != null) {
                context.rings.remove(user);
            }
        });
    }

    static void changeMembership(UserContext context, Request request, boolean attach) {
        Gid group = AhEncoding.getGid(request.in);
        Qp qp = context.handles.get(request.in.getInt(), UserQp.class).qp();
        if (attach) {
            qp.attachMulticast(group, request.in.getChar());
        } else {
            qp.detachMulticast(group, request.in.getChar());
        }
    }

    private static QpType typeOf(int number) {
        require(!MISSING_TYPES.contains(number), EOPNOTSUPP);
        require(number >= FIRST_TYPE && number < FIRST_TYPE + TYPES.size(), EINVAL);
        return TYPES.get(number - FIRST_TYPE);
    }

    private static UserQp wrap(UserContext context, Qp qp, boolean signalsAll) {
        RxeRings rings = context.rings;
        if (rings == null) {
            return new UserQp(qp, signalsAll, null, null);
        }
        RxeReceiveQueue receives = null;
        if (!qp.queues().usesSrq()) {
            receives = new RxeReceiveQueue(
                    rings, qp.pd(), qp.queues().receiveDepth(), qp.capacity().maxRecvSge());
            qp.queues().receiveFrom(receives);
        }
        UserQp user = new UserQp(qp, signalsAll, new RxeSendQueue(context, rings, qp, signalsAll), receives);
        rings.add(user);
        return user;
    }

    /** Writes an rxe_create_qp_resp, if the QP has rings. */
    private static void describeRings(Request request, UserQp user) {
        RxeSendQueue sends = user.sends();
        RxeReceiveQueue receives = user.receives();
        if (sends != null) {
            ByteBuffer out = UserMemory.newStruct(2 * RxeRing.INFO_BYTES);
            if (receives != null) {
                receives.ring.describe(out);
            }
            request.append(sends.ring.describe(out.position(RxeRing.INFO_BYTES)));
        }
    }
}
