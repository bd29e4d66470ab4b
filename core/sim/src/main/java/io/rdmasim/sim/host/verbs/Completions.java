package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.WorkCompletion;
import java.util.ArrayDeque;
import java.util.List;

/** Where a completion queue keeps its entries. */
interface Completions {
    int size();

    void add(WorkCompletion completion);

    WorkCompletion remove();

    /** Removes and returns the completions of one QP. */
    List<WorkCompletion> discard(int qpNumber);

    /** Stores completions as Java objects, not as bytes. */
    final class Plain implements Completions {
        private final ArrayDeque<WorkCompletion> entries = new ArrayDeque<>();

        @Override
        public int size() {
            return entries.size();
        }

        @Override
        public void add(WorkCompletion completion) {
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
