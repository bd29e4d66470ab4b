package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EIO;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Mw;
import io.rdmasim.sim.host.verbs.Pd;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.IoVector;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import org.jspecify.annotations.Nullable;

/** An open /dev/infiniband/uverbsN. It refuses ioctls, so libibverbs sends every command through write(). */
final class UverbsFile extends OpenFile {
    private final IbDevice device;
    private final Command.Provider provider;
    private @Nullable UserContext context;

    UverbsFile(LinuxMachine machine, IbDevice device, Command.Provider provider) {
        super(machine);
        this.device = device;
        this.provider = provider;
    }

    @Override
    public long write(Call call, IoVector data) {
        Request request = new Request(call, data);
        if (request.command == UverbsCommand.GET_CONTEXT) {
            getContext(request);
        } else {
            execute(enter(call), request);
        }
        request.respond();
        return data.length();
    }

    @Override
    public long mmap(Call call) {
        RxeRings rings = enter(call).rings;
        if (rings == null) {
            throw error(EINVAL);
        }
        return rings.map(call);
    }

    @Override
    public int poll() {
        return POLLIN | POLLOUT;
    }

    @Override
    protected void release() {
        if (context != null) {
            context.close();
        }
    }

    private UserContext enter(Call call) {
        if (context == null) {
            throw error(device.adapter().isRemoved() ? EIO : EINVAL);
        }
        context.enter(call);
        return context;
    }

    private void getContext(Request request) {
        require(!device.adapter().isRemoved(), EIO);
        require(context == null, EINVAL);
        context = new UserContext(request.call.process(), device, provider);
        request.out.putInt(request.call.install(context.asyncEvents, true)).putInt(CqCommands.COMPLETION_VECTORS);
    }

    private static void execute(UserContext context, Request request) {
        switch (request.command) {
            case GET_CONTEXT -> throw error(EINVAL);
            case QUERY_DEVICE, EX_QUERY_DEVICE -> Queries.device(context, request);
            case QUERY_PORT -> Queries.port(context, request);
            case ALLOC_PD -> DomainCommands.allocPd(context, request);
            case DEALLOC_PD -> context.handles.remove(request.in.getInt(), Pd.class, Pd::deallocate);
            case CREATE_AH -> DomainCommands.createAh(context, request);
            case DESTROY_AH -> context.handles.remove(request.in.getInt(), AddressHandle.class, AddressHandle::destroy);
            case REG_MR -> DomainCommands.regMr(context, request);
            case DEREG_MR -> context.handles.remove(request.in.getInt(), Mr.class, Mr::deregister);
            case ALLOC_MW -> DomainCommands.allocMw(context, request);
            case DEALLOC_MW -> context.handles.remove(request.in.getInt(), Mw.class, Mw::deallocate);
            case CREATE_COMP_CHANNEL -> request.out.putInt(request.call.install(context.newChannel(), true));
            case CREATE_CQ, EX_CREATE_CQ -> CqCommands.create(context, request);
            case RESIZE_CQ -> CqCommands.resize(context, request);
            case DESTROY_CQ -> CqCommands.destroy(context, request);
            case POLL_CQ -> CqCommands.poll(context, request);
            case REQ_NOTIFY_CQ -> CqCommands.requestNotify(context, request);
            case CREATE_QP, EX_CREATE_QP -> QpCommands.create(context, request);
            case QUERY_QP -> QpCommands.query(context, request);
            case MODIFY_QP -> QpCommands.modify(context, request);
            case DESTROY_QP -> QpCommands.destroy(context, request);
            case ATTACH_MCAST -> QpCommands.changeMembership(context, request, true);
            case DETACH_MCAST -> QpCommands.changeMembership(context, request, false);
            case POST_SEND -> PostCommands.send(context, request);
            case POST_RECV -> PostCommands.receive(context, request);
            case POST_SRQ_RECV -> PostCommands.sharedReceive(context, request);
            case CREATE_SRQ -> SrqCommands.create(context, request);
            case MODIFY_SRQ -> SrqCommands.modify(context, request);
            case QUERY_SRQ -> SrqCommands.query(context, request);
            case DESTROY_SRQ -> SrqCommands.destroy(context, request);
        }
    }
}
