package io.rdmasim.runtime.rounds;

import com.google.protobuf.ByteString;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.Watchdog;
import io.rdmasim.runtime.recorded.CpuTimes;
import io.rdmasim.runtime.rounds.ShardLog.Entry;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Shards that run the real rounds over a log in memory. Each has a thread, but only one runs at a time, and a seed decides
 * which: so it also decides when each record is stored, which are stored twice, and when a holder is killed.
 */
final class MemoryCluster {
    private static final double DUPLICATE_RATE = 0.02;

    private static final class Killed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Records that a holder has appended to a partition, and that are not stored yet. */
    private record InFlight(Partition partition, ArrayDeque<Entry> records) {}

    final CpuTimes cpu = new CpuTimes();
    int kills;
    int duplicates;

    /** How many records of its predecessors a new holder read. */
    int compared;

    private final ScenarioFile file;
    private final ShardMap map;
    private final ShardBuilder builder;
    private final SplittableRandom random;
    private final Map<Partition, List<Entry>> stored = new LinkedHashMap<>();
    private final List<InFlight> inFlight = new ArrayList<>();
    private final List<Holder> holders = new ArrayList<>();
    private final Semaphore schedulersTurn = new Semaphore(0);
    private final double killRate;
    private RuntimeException failure;

    /** A holder is killed with probability {@code killRate} at each of its calls of the log. */
    MemoryCluster(ScenarioFile file, ShardMap map, ShardBuilder builder, long seed, double killRate) {
        this.file = file;
        this.map = map;
        this.builder = builder;
        this.killRate = killRate;
        random = new SplittableRandom(seed);
    }

    List<Entry> stored(Partition partition) {
        return stored.computeIfAbsent(partition, unused -> new ArrayList<>());
    }

    /** The whole messages of a partition, once each. */
    List<Entry> messages(Partition partition) {
        Reassembler reader = new Reassembler(partition.toString());
        return stored(partition).stream()
                .flatMap(record -> Stream.ofNullable(reader.add(record.key(), record.value()))
                        .map(body -> new Entry(record.key(), body)))
                .toList();
    }

    int nodes() {
        return file.scenario().topology().nodes().size();
    }

    /** Runs every shard to its end. {@code meanwhile} runs before each choice of the scheduler. */
    void run(Runnable meanwhile) {
        IntStream.range(0, map.count()).forEach(shard -> holders.add(new Holder(shard)));
        try {
            while (failure == null
                    && !(holders.isEmpty() && inFlight.stream().allMatch(each -> each.records.isEmpty()))) {
                meanwhile.run();
                step();
            }
        } finally {
            List.copyOf(holders).forEach(Holder::abandon);
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void step() {
        List<Holder> ready = holders.stream()
                .filter(holder -> holder.waitsFor.getAsBoolean())
                .toList();
        List<InFlight> due =
                inFlight.stream().filter(each -> !each.records.isEmpty()).toList();
        if (ready.isEmpty() && due.isEmpty()) {
            throw new AssertionError("every shard waits, and no record is on its way");
        }
        int choice = random.nextInt(ready.size() + due.size());
        if (choice < ready.size()) {
            ready.get(choice).resume();
            return;
        }
        InFlight writer = due.get(choice - ready.size());
        List<Entry> partition = stored(writer.partition);
        partition.add(writer.records.remove());
        if (random.nextDouble() < DUPLICATE_RATE) {
            duplicates++;
            partition.add(partition.get(random.nextInt(partition.size())));
        }
    }

    private final class Holder implements ShardLog {
        BooleanSupplier waitsFor = () -> true;
        private final int shard;
        private final Semaphore turn = new Semaphore(0);
        private final Map<Partition, InFlight> writes = new LinkedHashMap<>();
        private int offset;
        private boolean abandoned;

        Holder(int shard) {
            this.shard = shard;
            Thread thread = new Thread(this::hold);
            thread.setDaemon(true);
            thread.start();
        }

        @Override
        public void append(Partition partition, RecordKey key, byte[] value) {
            checkWanted();
            writes.computeIfAbsent(partition, unused -> {
                        inFlight.add(new InFlight(partition, new ArrayDeque<>()));
                        return inFlight.get(inFlight.size() - 1);
                    })
                    .records
                    .add(new Entry(key, ByteString.copyFrom(value)));
        }

        @Override
        public void flush() {
            waitFor(() -> writes.values().stream().allMatch(each -> each.records.isEmpty()));
        }

        @Override
        public Entry await() {
            List<Entry> inbox = MemoryCluster.this.stored(Partition.inbox(shard));
            waitFor(() -> offset < inbox.size());
            return inbox.get(offset++);
        }

        @Override
        public Entry poll(Duration wait) {
            return await();
        }

        @Override
        public Cursor stored(Partition partition) {
            Iterator<Entry> records =
                    List.copyOf(MemoryCluster.this.stored(partition)).iterator();
            return () -> {
                Entry next = records.hasNext() ? records.next() : null;
                compared += next != null && next.key().getSource() == shard ? 1 : 0;
                return next;
            };
        }

        @Override
        public void note(StatusNote.Builder note) {
            if (note.hasTurns()) {
                cpu.add(note.getTurns());
            }
        }

        @Override
        public void checkWanted() {
            if (abandoned || random.nextDouble() < killRate) {
                throw new Killed();
            }
        }

        @Override
        public String nameOf(Partition partition) {
            return partition.topic() + "-" + partition.shard();
        }

        @Override
        public RuntimeException damaged(Exception cause) {
            return new IllegalStateException(cause);
        }

        void resume() {
            turn.release();
            schedulersTurn.acquireUninterruptibly();
        }

        void abandon() {
            abandoned = true;
            resume();
        }

        private void waitFor(BooleanSupplier condition) {
            if (!condition.getAsBoolean()) {
                waitsFor = condition;
                schedulersTurn.release();
                turn.acquireUninterruptibly();
            }
            checkWanted();
        }

        private void hold() {
            turn.acquireUninterruptibly();
            try {
                checkWanted();
                ShardRunner runner = new ShardRunner(builder, node -> map.shardOf(node) == shard, new Watchdog());
                new ShardSession(file, map, shard, runner, this, (time, last) -> {}).runRounds(0);
                flush();
            } catch (Killed e) {
                die();
            } catch (RuntimeException e) {
                failure = e;
            } finally {
                holders.remove(this);
                schedulersTurn.release();
            }
        }

        /** Some of its last records are lost. The others may still be stored after its successor has begun. */
        private void die() {
            for (InFlight write : writes.values()) {
                for (int lost = random.nextInt(write.records.size() + 1); lost > 0; lost--) {
                    write.records.removeLast();
                }
            }
            if (!abandoned) {
                kills++;
                holders.add(new Holder(shard));
            }
        }
    }
}
