package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.require;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.wire.Packet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A completion queue. */
public final class Cq extends Handle implements CompletionQueue {
    /** A completion channel. */
    static final class Channel extends Handle implements CompletionChannel {
        private final Consumer<CompletionQueue> onEvent;

        Channel(VerbsContext context, Consumer<CompletionQueue> onEvent) {
            super(context, Resource.COMP_CHANNEL);
            this.onEvent = onEvent;
        }

        @Override
        public void destroy() {
            free();
        }
    }

    private enum Armed {
        NO,
        SOLICITED,
        ANY
    }

    private final CompletionSink entries;
    private final @Nullable Channel channel;
    private final @Nullable BusyPoller poller;
    private int depth;
    private Armed armed = Armed.NO;
    private boolean broken;

    /** Creates a CQ. {@code onReady} is null unless the process busy-polls it. */
    Cq(VerbsContext context, int depth, @Nullable Channel channel, @Nullable Consumer<CompletionQueue> onReady) {
        super(context, Resource.CQ, channel);
        this.depth = depth;
        this.channel = channel;
        poller = onReady == null
                ? null
                : new BusyPoller(context, () -> {
                    if (!isDestroyed() && visible() > 0) {
                        onReady.accept(this);
                    }
                });
        entries = context.adapter.hasByteRings() ? new CompletionRing(context.adapter, depth) : new Completions.Plain();
    }

    /** Creates a CQ whose owner takes the entries from {@code sink}, and never calls {@link #poll}. */
    Cq(VerbsContext context, int depth, CompletionSink sink) {
        super(context, Resource.CQ);
        this.depth = depth;
        channel = null;
        poller = null;
        entries = sink;
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public @Nullable WorkCompletion poll() {
        if (isDestroyed()) {
            requireAlive();
        }
        if (visible() <= 0) {
            context.thread.spin("an empty completion queue was polled");
            return null;
        }
        return ((Completions) entries).remove();
    }

    @Override
    public void requestNotify() {
        armed = Armed.ANY;
    }

    @Override
    public void requestSolicitedNotify() {
        armed = armed == Armed.NO ? Armed.SOLICITED : armed;
    }

    @Override
    public void destroy() {
        free();
    }

    /** ibv_resize_cq, for a CQ whose sink can hold any number of entries. */
    public void resize(int wanted) {
        requireAlive();
        int granted = context.cqSize(wanted);
        require(granted >= entries.size(), "the completion queue holds more entries than that");
        depth = granted;
    }

    /**
     * Adds a completion. Returns false if it is lost because the CQ has overrun. {@code last} is the packet that ended a
     * received message, and is otherwise null.
     */
    boolean offer(WorkCompletion completion, @Nullable Packet last) {
        if (broken) {
            return false;
        }
        if (entries.size() >= depth) {
            broken = !context.adapter.has(Quirk.CQ_SURVIVES_OVERRUN);
            context.raise(new AsyncEvent(AsyncEvent.Type.CQ_ERR, null, this, null, 0), this);
            return false;
        }
        entries.add(completion, last);
        if (poller != null) {
            poller.written();
        }
        boolean solicited = (last != null && last.solicited) || completion.status() != WcStatus.SUCCESS;
        if (armed == Armed.ANY || (armed == Armed.SOLICITED && solicited)) {
            armed = Armed.NO;
            entries.notifyOwner();
            if (channel != null) {
                context.thread.post(this::announce);
            }
        }
        return true;
    }

    List<WorkCompletion> discard(int qpNumber) {
        return entries.discard(qpNumber);
    }

    private int visible() {
        return entries.size() - (poller == null ? 0 : poller.unseen());
    }

    private void announce() {
        if (!isDestroyed()) {
            requireNonNull(channel).onEvent.accept(this);
        }
    }
}
