package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import java.util.List;

/** The commands that the device accepts through write(), with their numbers and sizes from ib_user_verbs.h. */
enum UverbsCommand {
    GET_CONTEXT(0, 8, 8),
    QUERY_DEVICE(1, 8, 176),
    QUERY_PORT(2, 16, 40),
    ALLOC_PD(3, 8, 4),
    DEALLOC_PD(4, 4, 0),
    CREATE_AH(5, 56, 4),
    DESTROY_AH(8, 4, 0),
    REG_MR(9, 40, 12),
    DEREG_MR(13, 4, 0),
    ALLOC_MW(14, 16, 8),
    DEALLOC_MW(16, 4, 0),
    CREATE_COMP_CHANNEL(17, 8, 4),
    CREATE_CQ(18, 32, 8),
    RESIZE_CQ(19, 16, 8),
    DESTROY_CQ(20, 16, 8),
    POLL_CQ(21, 16, 8),
    REQ_NOTIFY_CQ(23, 8, 0),
    CREATE_QP(24, 56, 32),
    QUERY_QP(25, 16, 128),
    MODIFY_QP(26, 112, 0),
    DESTROY_QP(27, 16, 4),
    POST_SEND(28, 24, 4),
    POST_RECV(29, 24, 4),
    ATTACH_MCAST(30, 24, 0),
    DETACH_MCAST(31, 24, 0),
    CREATE_SRQ(32, 32, 16),
    MODIFY_SRQ(33, 16, 0),
    QUERY_SRQ(34, 16, 16),
    DESTROY_SRQ(35, 16, 4),
    POST_SRQ_RECV(36, 24, 4),
    EX_QUERY_DEVICE(0x8000_0001, 8, 184),
    EX_CREATE_CQ(0x8000_0012, 32, 16),
    EX_CREATE_QP(0x8000_0018, 56, 40);

    private static final List<UverbsCommand> ALL = List.of(values());
    private static final int VALID_BITS = 0x8000_00ff;

    /** The least size of the request, without its headers. */
    final int requestBytes;

    final int responseBytes;
    private final int number;

    UverbsCommand(int number, int requestBytes, int responseBytes) {
        this.number = number;
        this.requestBytes = requestBytes;
        this.responseBytes = responseBytes;
    }

    /** Looks up a command, and fails as uapi_get_method does if the device lacks it. */
    static UverbsCommand of(int number) {
        require((number & ~VALID_BITS) == 0, EINVAL);
        for (UverbsCommand command : ALL) {
            if (command.number == number) {
                return command;
            }
        }
        throw error(EOPNOTSUPP);
    }

    boolean isExtended() {
        return number < 0;
    }
}
