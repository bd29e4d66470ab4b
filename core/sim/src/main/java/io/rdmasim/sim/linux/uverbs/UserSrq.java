package io.rdmasim.sim.linux.uverbs;

import io.rdmasim.sim.host.verbs.Srq;
import org.jspecify.annotations.Nullable;

/**
 * A real program's shared receive queue.
 *
 * @param receives null unless the provider is rxe
 */
record UserSrq(Srq srq, @Nullable RxeReceiveQueue receives) {}
