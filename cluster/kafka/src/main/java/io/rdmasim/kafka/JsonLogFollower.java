package io.rdmasim.kafka;

import io.rdmasim.formats.run.RunListener;
import io.rdmasim.runtime.InfrastructureException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a run's events and keeps its {@link JsonLog} up to date, on a thread of its own so that no round waits for it.
 * The hub's holder does this for all shards, because only the merged timeline tells which node has a LID.
 */
final class JsonLogFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JsonLogFollower.class);
    private static final Duration BEFORE_RETRY = Duration.ofSeconds(1);

    /** How long closing waits for the last events of a failed run. A deletion waits longer than this for a holder. */
    private static final Duration TO_END = Duration.ofSeconds(5);

    private final Supplier<Bus> buses;
    private final RunTopics topics;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile @Nullable JsonLog writing;
    private volatile @Nullable InfrastructureException failure;
    private volatile boolean closed;

    JsonLogFollower(Supplier<Bus> buses, RunTopics topics) {
        this.buses = buses;
        this.topics = topics;
    }

    void start() {
        Background.start("log-" + topics.runId(), () -> {
            try {
                followThroughOutages();
            } catch (RuntimeException | Error e) {
                failure = new InfrastructureException(
                        "cannot write " + topics.log().topic(), e);
            } finally {
                ended.complete(true);
            }
        });
    }

    /** Throws if the log cannot be written. It never blocks. */
    void check() {
        InfrastructureException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    /** Waits until the log holds the last event of every shard. {@code checkWanted} throws to end the wait. */
    void awaitEnd(Runnable checkWanted) {
        while (!ended.isDone()) {
            checkWanted.run();
            Deadline.pause();
        }
        check();
    }

    /** Stops following. If the run has failed, the events that its shards have stored are written first. */
    @Override
    public void close() {
        closed = true;
        ended.completeOnTimeout(false, TO_END.toMillis(), TimeUnit.MILLISECONDS).join();
        Optional.ofNullable(writing).ifPresent(JsonLog::close);
    }

    private void followThroughOutages() {
        do {
            try (Bus bus = buses.get()) {
                if (topics.hasLog(bus)) {
                    follow(bus);
                }
                return;
            } catch (InfrastructureException | KafkaException e) {
                if (!BrokerFailures.isTransient(e)) {
                    throw e;
                }
                LOG.warn("the log of run {} waits for the broker: {}", topics.runId(), e.getMessage());
                LockSupport.parkNanos(BEFORE_RETRY.toNanos());
            }
        } while (!closed);
    }

    private void follow(Bus bus) {
        try (LiveRun live = new LiveRun(bus, topics.runId());
                JsonLog log = new JsonLog(
                        bus, topics, live.atStart().file().scenario().topology())) {
            writing = log;
            RunListener listener = RunListener.of(log);
            for (boolean last = false; !last; log.check()) {
                last = closed;
                if (last) {
                    live.catchUpOnStatus();
                }
                last |= !live.step(listener) || live.hasPassedEverything();
            }
            log.flush();
        } finally {
            writing = null;
        }
    }
}
