package io.rdmasim.runtime.recorded;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.rdmasim.proto.Holding;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.ShardDone;
import io.rdmasim.proto.StatusNote;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RunStatusTest {
    private final Notes notes = new Notes();
    private final RunStatus status = new RunStatus();

    @Test
    void aShardIsOverdueOnceAnotherHasBeatenOftenEnoughWithoutIt() {
        notes.holding(1, false);
        notes.heartbeats(0, RunStatus.MOST_MISSED - 1);
        assertThat(status.catchUp(notes).overdue(0, 2)).isEmpty();
        notes.heartbeats(0, 1);
        assertThat(status.catchUp(notes).overdue(0, 2)).contains(1);
    }

    @Test
    void aNewHolderOrAHeartbeatStartsTheCountAgainButLeavingDoesNot() {
        notes.heartbeats(0, RunStatus.MOST_MISSED);
        notes.holding(1, false);
        notes.heartbeats(0, RunStatus.MOST_MISSED - 1);
        assertThat(status.catchUp(notes).overdue(0, 2)).isEmpty();
        notes.heartbeats(1, 1);
        notes.heartbeats(0, RunStatus.MOST_MISSED - 1);
        assertThat(status.catchUp(notes).overdue(0, 2)).isEmpty();
        notes.holding(1, true);
        notes.heartbeats(0, 1);
        assertThat(status.catchUp(notes).overdue(0, 2)).contains(1);
    }

    @Test
    void aFinishedShardNeedsNoHolder() {
        notes.holding(1, false);
        assertThat(status.catchUp(notes).isHeld()).isTrue();
        notes.add(null, StatusNote.newBuilder().setDone(ShardDone.newBuilder().setShard(1)));
        notes.heartbeats(0, RunStatus.MOST_MISSED);
        assertThat(status.catchUp(notes).isHeld()).isFalse();
        assertThat(status.overdue(0, 2)).isEmpty();
        assertThat(status.overdue(0, 3)).as("a shard that was never taken").contains(2);
    }

    private static final class Notes implements RecordSource {
        private final Queue<LogRecord> records = new ArrayDeque<>();

        void heartbeats(int shard, int count) {
            for (int beat = 0; beat < count; beat++) {
                add(RecordKey.newBuilder().setSource(shard).build().toByteString(), StatusNote.newBuilder());
            }
        }

        void holding(int shard, boolean left) {
            add(
                    null,
                    StatusNote.newBuilder()
                            .setHolding(Holding.newBuilder().setShard(shard).setLeft(left)));
        }

        void add(@Nullable ByteString key, StatusNote.Builder note) {
            records.add(new LogRecord(key, note.build().toByteString()));
        }

        @Override
        public @Nullable LogRecord poll(Duration wait) {
            return records.poll();
        }

        @Override
        public @Nullable LogRecord nextStored() {
            return records.poll();
        }

        @Override
        public RuntimeException damaged(Exception cause) {
            return new IllegalStateException(cause);
        }

        @Override
        public void close() {}
    }
}
