package io.rdmasim.sim.linux.uverbs;

import io.rdmasim.sim.host.verbs.Qp;
import org.jspecify.annotations.Nullable;

/**
 * A real program's queue pair.
 *
 * @param sends null unless the provider is rxe
 * @param receives null unless the provider is rxe and the QP has no SRQ
 */
record UserQp(
        Qp qp,
        boolean signalsAll,
        @Nullable RxeSendQueue sends,
        @Nullable RxeReceiveQueue receives) {}
