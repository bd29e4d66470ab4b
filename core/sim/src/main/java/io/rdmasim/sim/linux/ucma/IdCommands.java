package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.ENOSYS;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.host.rdmacm.ServiceSpace;
import io.rdmasim.sim.host.rdmacm.UserId;
import io.rdmasim.sim.linux.SystemCallException;
import java.nio.ByteBuffer;
import java.util.List;

/** The commands that create, destroy, move and configure an id. */
final class IdCommands {
    private static final List<ServiceSpace> SPACES =
            List.of(ServiceSpace.TCP, ServiceSpace.UDP, ServiceSpace.IPOIB, ServiceSpace.IB);
    private static final int QPT_RC = 2;
    private static final int QPT_UD = 4;

    private static final int LEVEL_ID = 0;
    private static final int ID_TOS = 0;
    private static final int ID_REUSEADDR = 1;
    private static final int ID_AFONLY = 2;
    private static final int ID_ACK_TIMEOUT = 3;
    private static final int LEVEL_IB = 1;
    private static final int IB_PATH = 1;

    /** KMALLOC_MAX_SIZE. */
    private static final int LONGEST_OPTION = 4 << 20;

    private IdCommands() {}

    static void create(UcmaFile file, Request request) {
        request.requireRoom(Integer.BYTES);
        ByteBuffer in = request.struct(24);
        long uid = in.getLong();
        long response = in.getLong();
        int number = in.getChar();
        int qpType = in.get();
        ServiceSpace space = SPACES.stream()
                .filter(each -> each.number() == number)
                .findFirst()
                .orElseThrow(() -> error(EINVAL));
        if (space == ServiceSpace.IB && qpType != QPT_RC && qpType != QPT_UD) {
            throw request.call().unsupported("an rdma_cm id for a QP that is neither RC nor UD", EOPNOTSUPP);
        }
        boolean datagrams = space == ServiceSpace.IB ? qpType == QPT_UD : space != ServiceSpace.TCP;
        Context context = file.add(file.channel.createId(space, datagrams, event -> {}));
        context.uid = uid;
        try {
            request.respond(response, context.handle);
        } catch (SystemCallException unwritable) {
            file.destroy(context);
            throw unwritable;
        }
    }

    static void destroy(UcmaFile file, Request request) {
        request.requireRoom(Integer.BYTES);
        ByteBuffer in = request.struct(16);
        long response = in.getLong();
        Context context = file.find(in.getInt());
        file.destroy(context);
        request.respond(response, context.eventsReported);
    }

    /** Moves an id to this file, from the one whose descriptor the command names. */
    static void migrate(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(16);
        long response = in.getLong();
        int handle = in.getInt();
        int descriptor = in.getInt();
        require(descriptor >= 0, ENOENT);
        Context context =
                request.call().file(descriptor, UcmaFile.class, EINVAL).get(handle);
        file.adopt(context);
        request.respond(response, context.eventsReported);
    }

    static void setOption(UcmaFile file, Request request) {
        ByteBuffer in = request.struct(24);
        long address = in.getLong();
        int handle = in.getInt();
        int level = in.getInt();
        int name = in.getInt();
        int length = in.getInt();
        require(length >= 0 && length <= LONGEST_OPTION, EINVAL);
        UserId id = file.get(handle).id;
        ByteBuffer value = request.call().memory().struct(address, length);
        if (level == LEVEL_ID) {
            setIdOption(id, name, value);
        } else {
            require(level == LEVEL_IB && name == IB_PATH, ENOSYS);
            id.setPath(PathEncoding.primaryOf(value));
        }
    }

    private static void setIdOption(UserId id, int name, ByteBuffer value) {
        require(name >= ID_TOS && name <= ID_ACK_TIMEOUT, ENOSYS);
        require(value.capacity() == (name == ID_TOS || name == ID_ACK_TIMEOUT ? Byte.BYTES : Integer.BYTES), EINVAL);
        switch (name) {
            case ID_REUSEADDR -> id.setReusable(value.getInt() != 0);
            case ID_AFONLY -> id.setOneFamily(value.getInt() != 0);
            case ID_ACK_TIMEOUT -> id.common().setAckTimeout(value.get());
            default -> id.common().setTypeOfService(Byte.toUnsignedInt(value.get()));
        }
    }
}
