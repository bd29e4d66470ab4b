package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENXIO;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.linux.SystemCallException;
import java.nio.ByteBuffer;

/** The commands that join and leave multicast groups. The library attaches the QP. */
final class MulticastCommands {
    private static final int FULL_MEMBER = 0;
    private static final int SEND_ONLY_FULL_MEMBER = 1;

    private MulticastCommands() {}

    /** An id's membership of a group. Its events carry its own handle and the program's name for it. */
    static final class Membership implements CmEventHandler {
        final int handle;
        private final Context context;
        private final long uid;
        private final Runnable leave;
        private int eventsReported;

        private Membership(int handle, Context context, long uid, Gid group) {
            this.handle = handle;
            this.context = context;
            this.uid = uid;
            leave = context.id.join(group, this);
        }

        @Override
        public void onEvent(CmEvent event) {
            eventsReported++;
            context.eventsReported++;
            context.file.report(EventEncoding.encode(uid, handle, event, true));
        }

        private void end() {
            leave.run();
            context.memberships.remove(this);
            context.file.memberships.remove(handle);
        }
    }

    static void joinIp(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(48).position(16);
        Sockaddr group = Sockaddr.get(in, Sockaddr.IN6_BYTES);
        require(group.isIp(), EINVAL);
        request.requireRoom(Integer.BYTES);
        joinGroup(file, request, in.getInt(), group);
    }

    /** A send-only member joins as a full one. It still receives nothing, because the library attaches no QP for it. */
    static void join(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(24 + Sockaddr.STORAGE_BYTES).position(16);
        int handle = in.getInt();
        int size = in.getChar();
        int flags = in.getChar();
        Sockaddr group = Sockaddr.get(in, Sockaddr.STORAGE_BYTES);
        require(group.size() != 0, EINVAL);
        request.requireRoom(Integer.BYTES);
        require(size == group.size() && (flags == FULL_MEMBER || flags == SEND_ONLY_FULL_MEMBER), EINVAL);
        joinGroup(file, request, handle, group);
    }

    static void leave(UcmaFile file, Request request) {
        request.requireRoom(Integer.BYTES);
        ByteBuffer in = request.struct(16);
        long response = in.getLong();
        Membership membership = file.memberships.get(in.getInt());
        require(membership.context.file == file, EINVAL);
        require(!membership.context.id.isDeviceRemoved(), ENXIO);
        membership.end();
        request.respond(response, membership.eventsReported);
    }

    /** Both forms of the command begin with the response's address and the program's name for the membership. */
    private static void joinGroup(UcmaFile file, Request request, int handle, Sockaddr group) {
        ByteBuffer in = request.struct(16);
        long response = in.getLong();
        long uid = in.getLong();
        Context context = file.getWithDevice(handle);
        if (group.family() != Sockaddr.AF_INET) {
            throw request.call().unsupported("joining a multicast group that is not IPv4's", EOPNOTSUPP);
        }
        Membership membership = file.memberships.add(
                number -> new Membership(number, context, uid, group.requireIp().ip()));
        context.memberships.add(membership);
        try {
            request.respond(response, membership.handle);
        } catch (SystemCallException unwritable) {
            membership.end();
            throw unwritable;
        }
    }
}
