package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of a completion queue that is polled through the Java API. */
interface Completions extends CompletionSink {
    WorkCompletion remove();

    /** Stores completions as Java objects, not as bytes. */
    final class Plain implements Completions {
        private final ArrayDeque<WorkCompletion> entries = new ArrayDeque<>();

        @Override
        public int size() {
            return entries.size();
        }

        @Override
        public void add(WorkCompletion completion, @Nullable Packet last) {
            entries.add(completion);
        }

        @Override
        public WorkCompletion remove() {
            return entries.remove();
        }

        @Override
        public List<WorkCompletion> discard(int qpNumber) {
            List<WorkCompletion> own = entries.stream()
                    .filter(entry -> entry.qpNumber() == qpNumber)
                    .toList();
            entries.removeIf(entry -> entry.qpNumber() == qpNumber);
            return own;
        }
    }
}
