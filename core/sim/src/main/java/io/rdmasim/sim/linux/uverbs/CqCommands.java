package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EBADF;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;

/** The commands on completion queues. */
final class CqCommands {
    static final int COMPLETION_VECTORS = LinuxMachine.CPUS;

    private CqCommands() {}

    static void create(UserContext context, Request request) {
        long userHandle = request.in.getLong();
        int depth = request.in.getInt();
        int vector = request.in.getInt();
        int descriptor = request.in.getInt();
        if (request.command.isExtended()) {
            require(request.in.getInt() == 0, EINVAL);
            // The flags ask for timestamps, or for overruns to be ignored.
            require(request.in.getInt() == 0, EOPNOTSUPP);
        }
        require(vector >= 0 && vector < COMPLETION_VECTORS, EINVAL);
        EventFile channel = descriptor < 0 ? null : request.call.file(descriptor, EventFile.class, EBADF);
        require(channel == null || channel.kind() == EventFile.Kind.COMPLETION, EBADF);
        request.requireDriverRoom(context.rings == null ? 0 : RxeRing.INFO_BYTES);
        int handle = context.handles.add(
                () -> new UserCq(context, depth, channel == null ? null : channel.source(userHandle)));
        UserCq queue = context.handles.get(handle, UserCq.class);
        context.reportEvents(queue.cq, userHandle);
        request.out.putInt(handle).putInt(queue.cq.depth());
        request.endResponse();
        offerRing(context, request, queue);
    }

    static void resize(UserContext context, Request request) {
        UserCq queue = context.handles.get(request.in.getInt(), UserCq.class);
        request.requireDriverRoom(context.rings == null ? 0 : RxeRing.INFO_BYTES);
        queue.cq.resize(request.in.getInt());
        request.out.putInt(queue.cq.depth());
        offerRing(context, request, queue);
    }

    static void destroy(UserContext context, Request request) {
        context.handles.remove(request.in.getInt(), UserCq.class, queue -> {
            queue.cq.destroy();
            request.out.putInt(queue.stop()).putInt(context.retireEvents(queue.cq));
        });
    }

    static void poll(UserContext context, Request request) {
        UserCq queue = context.handles.get(request.in.getInt(), UserCq.class);
        ByteBuffer entries = queue.take(Integer.toUnsignedLong(request.in.getInt()));
        if (entries.capacity() == 0) {
            request.call.foundNothing(queue);
        }
        request.out.putInt(entries.capacity() / UserCq.ENTRY_BYTES);
        request.append(entries);
    }

    static void requestNotify(UserContext context, Request request) {
        context.handles.get(request.in.getInt(), UserCq.class).requestNotify(request.in.getInt() != 0);
    }

    private static void offerRing(UserContext context, Request request, UserCq queue) {
        if (context.rings != null) {
            request.append(queue.replaceRing(context.rings).describe(UserMemory.newStruct(RxeRing.INFO_BYTES)));
        }
    }
}
