package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOSYS;
import static io.rdmasim.sim.linux.Errnos.ENXIO;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.rdmacm.UserChannel;
import io.rdmasim.sim.host.rdmacm.UserId;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An open /dev/infiniband/rdma_cm, which is one event channel. Each write is one command, as in Linux's ucma.c. */
final class UcmaFile extends OpenFile {
    private static final int HEADER_BYTES = 8;

    /** No command's struct is longer than this. */
    private static final int LONGEST_COMMAND = 512;

    /** The commands in the order of their numbers. */
    private static final List<BiConsumer<UcmaFile, Request>> COMMANDS = List.of(
            IdCommands::create,
            IdCommands::destroy,
            AddressCommands::bindIp,
            AddressCommands::resolveIp,
            AddressCommands::resolveRoute,
            QueryCommands::queryRoute,
            ConnectionCommands::connect,
            ConnectionCommands::listen,
            ConnectionCommands::accept,
            ConnectionCommands::reject,
            ConnectionCommands::disconnect,
            ConnectionCommands::initQpAttr,
            UcmaFile::getEvent,
            // Linux has a number for GET_OPTION, but has never implemented it.
            (file, request) -> {
                throw error(ENOSYS);
            },
            IdCommands::setOption,
            ConnectionCommands::notifyEvent,
            MulticastCommands::joinIp,
            MulticastCommands::leave,
            IdCommands::migrate,
            QueryCommands::query,
            AddressCommands::bind,
            AddressCommands::resolveAddr,
            MulticastCommands::join);

    final UserChannel channel;

    /** The multicast memberships of all the machine's files. */
    final Handles<MulticastCommands.Membership> memberships;

    private final Handles<Context> allContexts;
    private final Set<Context> contexts = new LinkedHashSet<>();
    private final AppProcess app;
    private final Caller caller;
    private @Nullable ByteBuffer reported;

    UcmaFile(LinuxProcess process, Handles<Context> allContexts, Handles<MulticastCommands.Membership> memberships) {
        super(process.machine());
        this.allContexts = allContexts;
        this.memberships = memberships;
        app = process.app();
        caller = process.caller();
        channel = app.openChannel(caller, this::changed);
    }

    @Override
    public long write(Call call, IoVector data) {
        require(data.length() >= HEADER_BYTES, EINVAL);
        ByteBuffer in = ByteBuffer.wrap(data.gather(0, Math.min(data.length(), HEADER_BYTES + LONGEST_COMMAND)))
                .order(ByteOrder.LITTLE_ENDIAN);
        int number = in.getInt();
        int declaredLength = in.getChar();
        int responseRoom = in.getChar();
        require(number >= 0 && number < COMMANDS.size() && HEADER_BYTES + declaredLength <= data.length(), EINVAL);
        COMMANDS.get(number)
                .accept(
                        this,
                        new Request(call, in.slice().order(ByteOrder.LITTLE_ENDIAN), declaredLength, responseRoom));
        return data.length();
    }

    @Override
    public int poll() {
        return channel.hasEvent() ? POLLIN : 0;
    }

    @Override
    protected void release() {
        for (Context context : contexts) {
            context.tracker.abandoned(machine.clock());
            forgetHandles(context);
        }
        contexts.clear();
        app.forget(channel);
        // A request that arrives while the ids are being released is never read, so it needs no handle.
        releaseNext();
    }

    AppProcess app() {
        return app;
    }

    Context add(UserId id) {
        Context context = allContexts.add(handle -> new Context(handle, id, this));
        id.common().setHandler(context);
        contexts.add(context);
        return context;
    }

    /** Returns one of this file's ids, even if its adapter has been removed. */
    Context find(int handle) {
        Context context = allContexts.get(handle);
        require(context.file == this, EINVAL);
        return context;
    }

    Context get(int handle) {
        Context context = find(handle);
        require(!context.id.isDeviceRemoved(), ENXIO);
        return context;
    }

    Context getWithDevice(int handle) {
        Context context = get(handle);
        require(context.id.adapter() != null, EINVAL);
        return context;
    }

    void destroy(Context context) {
        context.tracker.closing();
        context.id.common().destroy();
        contexts.remove(context);
        forgetHandles(context);
    }

    void adopt(Context context) {
        context.file.contexts.remove(context);
        context.file = this;
        contexts.add(context);
        channel.adopt(context.id);
    }

    /** Takes the event that is being read. */
    void report(ByteBuffer event) {
        reported = event;
    }

    private void getEvent(Request request) {
        request.requireRoom(EventEncoding.LEAST_EVENT_BYTES);
        long response = request.struct(Long.BYTES).getLong();
        if (!channel.hasEvent()) {
            throw request.call().wouldBlock(this, false, channel::hasEvent);
        }
        // The event must stay queued if the response cannot be written, so that is tried first.
        request.respond(response, UserMemory.newStruct(EventEncoding.EVENT_BYTES));
        channel.readEvent();
        request.respond(response, requireNonNull(reported));
    }

    private void forgetHandles(Context context) {
        context.memberships.forEach(membership -> memberships.remove(membership.handle));
        allContexts.remove(context.handle);
    }

    private void releaseNext() {
        while (channel.destroyOldest()) {
            long pause = caller.timeFor(Cost.RELEASE_ID);
            if (pause > 0) {
                machine.clock().after(pause, this::releaseNext);
                return;
            }
        }
    }
}
