package io.rdmasim.sim.host.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A completion queue. */
final class Cq extends Handle implements CompletionQueue {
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

    private final Completions entries;
    private final int depth;
    private final @Nullable Channel channel;
    private final @Nullable BusyPoller poller;
    private Armed armed = Armed.NO;
    private boolean broken;

    /** Creates a CQ. {@code onReady} is null unless the process busy-polls it. */
    Cq(VerbsContext context, int depth, @Nullable Channel channel, @Nullable Consumer<CompletionQueue> onReady) {
        super(context, Resource.CQ, channel == null ? new Handle[0] : new Handle[] {channel});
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
        return entries.remove();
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

    /** Adds a completion. Returns false if it is lost because the CQ has overrun. */
    boolean offer(WorkCompletion completion, boolean solicited) {
        if (broken) {
            return false;
        }
        if (entries.size() == depth) {
            broken = !context.adapter.has(Quirk.CQ_SURVIVES_OVERRUN);
            context.raise(new AsyncEvent(AsyncEvent.Type.CQ_ERR, null, this, null, 0), this);
            return false;
        }
        entries.add(completion);
        if (poller != null) {
            poller.written();
        }
        if (channel != null
                && (armed == Armed.ANY
                        || (armed == Armed.SOLICITED && (solicited || completion.status() != WcStatus.SUCCESS)))) {
            armed = Armed.NO;
            context.thread.post(this::announce);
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
