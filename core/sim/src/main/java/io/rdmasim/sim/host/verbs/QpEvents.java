package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Sge;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.observe.Recorder;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Records the state behind what goes wrong on one queue pair: the checks that fail, and what its owner does to it. */
public final class QpEvents {
    private final Qp qp;

    /** The check that failed last. An unreliable or unconnected QP can fail the same one with every packet. */
    private @Nullable Check last;

    private long firstFlushedPost;
    private long flushedPosts;
    private long reportedPosts;

    QpEvents(Qp qp) {
        this.qp = qp;
    }

    public void failed(Check check) {
        failed(check, 0, 0, 0);
    }

    /** {@link Check} says what the numbers are. */
    public void failed(Check check, long given, long allowed) {
        failed(check, 0, given, allowed);
    }

    public void failedForKey(Check check, int key) {
        failed(check, key, 0, 0);
    }

    /** Records why a key does not give this access in the queue pair's domain. */
    public void keyRefused(int key, long address, long length, int access) {
        keyRefused(qp.pd(), key, address, length, access);
    }

    /** Records why the first entry of a scatter list that does not give this access fails. */
    public void buffersRefused(Pd pd, List<Sge> buffers, int access) {
        buffers.stream()
                .filter(buffer -> buffer.length() > 0
                        && pd.region(buffer.lkey(), buffer.address(), buffer.length(), access) == null)
                .findFirst()
                .ifPresent(buffer -> keyRefused(pd, buffer.lkey(), buffer.address(), buffer.length(), access));
    }

    void postedInError() {
        Recorder recorder = qp.adapter().recorder();
        if (flushedPosts++ == 0) {
            firstFlushedPost = recorder.now();
        } else if (recorder.now() - firstFlushedPost >= WorkQueues.STALL && flushedPosts >= 2 * reportedPosts) {
            reportedPosts = flushedPosts;
            recorder.emit(new VerbsEvent.PostedInError(recorder.now(), recorder.node(), flushedPosts, qp.side()));
        }
    }

    void ended(VerbsEvent.QpEnding how) {
        Recorder recorder = qp.adapter().recorder();
        recorder.emit(new VerbsEvent.QpEnded(recorder.now(), recorder.node(), how, qp.side()));
    }

    private void keyRefused(Pd pd, int key, long address, long length, int access) {
        Keys keys = qp.adapter().keys;
        Mr region = keys.region(key);
        if (region == null) {
            OptionalLong removed = keys.deregisteredAt(key);
            Check check = removed.isPresent()
                    ? Check.KEY_DEREGISTERED
                    : keys.windowAt(key) != null ? Check.WINDOW : Check.KEY_UNKNOWN;
            failed(check, key, removed.orElse(0), 0);
        } else if (region.pd != pd) {
            failedForKey(Check.KEY_DOMAIN, key);
        } else if (!region.allows(access)) {
            failed(Check.KEY_ACCESS, key, access, region.access());
        } else {
            long offset = address - region.address();
            failed(Check.KEY_RANGE, key, offset < 0 ? offset : offset + length, region.length());
        }
    }

    private void failed(Check check, int key, long given, long allowed) {
        if (check != last) {
            last = check;
            Recorder recorder = qp.adapter().recorder();
            recorder.emit(
                    new VerbsEvent.Violation(recorder.now(), recorder.node(), check, key, given, allowed, qp.side()));
        }
    }
}
