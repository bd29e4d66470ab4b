package io.rdmasim.runner.ibsim;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Units;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Runs a scenario in step with the wall clock, while other programs exchange MADs with its nodes. */
public final class ServedRun {
    /** The most simulated time between two looks at the sockets, for a fabric that is too busy to run in real time. */
    private static final long STRETCH = 100 * MICROSECOND;

    private static final long LONGEST_SLEEP = 100 * MILLISECOND;
    private static final long LAG_WORTH_A_WARNING = 2 * SECOND;

    private final ScenarioFile file;
    private final Sockets sockets;
    private final Consumer<String> warn;
    private final ShardRunner runner;
    private final List<Slot> slots;
    private final Control control;

    private final Queue<String> faults = new ConcurrentLinkedQueue<>();
    private final List<String> injected = new ArrayList<>();
    private volatile boolean stopped;
    private long startedAt;

    private long nextCheck;
    private boolean warnedOfLag;

    public ServedRun(ScenarioFile file, Detail detail, Sockets sockets, Consumer<String> warn) {
        this.file = file;
        this.sockets = sockets;
        this.warn = warn;
        runner = new ShardRunner(file.scenario(), detail, node -> true);
        slots = IntStream.range(0, Sockets.SLOTS)
                .mapToObj(number -> new Slot(number, sockets.channels.get(number + 1)))
                .toList();
        control = new Control(file.scenario(), runner.simulation(), slots, warn);
    }

    /** Injects a fault, written as in a scenario, whose {@code at} counts from now. Any thread may call this. */
    public void inject(String fault) {
        faults.add(fault);
        sockets.selector.wakeup();
    }

    /** Ends the run at its present time. Any thread may call this. */
    public void stop() {
        stopped = true;
        sockets.selector.wakeup();
    }

    /** Returns the scenario as it was run: with the injected faults, and with the time reached as its duration. */
    public ScenarioFile asRun() {
        return file.withFaults(injected).with(List.of("duration=" + Units.formatTime(runner.now())));
    }

    /** Runs to the scenario's end, or until {@link #stop} is called. */
    public Tally run(RunListener listener) {
        try (runner) {
            return runner.supervise(() -> {
                startedAt = System.nanoTime();
                while (!stopped && runner.now() < file.scenario().duration()) {
                    awaitWork();
                    advance(listener);
                    takeInput();
                }
                endHere(listener);
                listener.sampled(runner.drainSamples());
                return runner.tally(runner.now());
            });
        }
    }

    /** Gives a stopped run the last picosecond that every run has, in which each node records what still waits. */
    private void endHere(RunListener listener) {
        long duration = file.scenario().duration();
        long end = Math.min(duration, runner.now() + NANOSECOND);
        if (end < duration) {
            runner.simulation().endAt(end);
        }
        runner.step(end, STRETCH, listener::observed);
    }

    private long wallTime() {
        return (System.nanoTime() - startedAt) * NANOSECOND;
    }

    /**
     * Waits for a datagram or the next event. A selector cannot sleep for less than a millisecond, so it polls when an
     * event is nearer.
     */
    private void awaitWork() throws IOException {
        long millis = Math.min(LONGEST_SLEEP, runner.nextTime() - wallTime()) / MILLISECOND;
        if (millis > 0) {
            sockets.selector.select(millis);
        } else {
            sockets.selector.selectNow();
        }
    }

    private void advance(RunListener listener) {
        long wall = wallTime();
        runner.step(Math.min(wall, file.scenario().duration()), STRETCH, listener::observed);
        if (wall - runner.now() > LAG_WORTH_A_WARNING && !warnedOfLag) {
            warnedOfLag = true;
            warn.accept("the fabric is busier than this machine can simulate in real time, so programs may time out");
        }
    }

    private void takeInput() throws IOException {
        Set<SelectionKey> ready = sockets.selector.selectedKeys();
        if (ready.isEmpty() && faults.isEmpty() && runner.now() < nextCheck) {
            return;
        }
        runner.alignClocks();
        for (SelectionKey key : ready) {
            int index = (Integer) key.attachment();
            if (index == 0) {
                answerControl(sockets.channels.get(0));
            } else {
                slots.get(index - 1).drain();
            }
        }
        ready.clear();
        for (String fault = faults.poll(); fault != null; fault = faults.poll()) {
            try {
                Fault timed = file.fault(fault, runner.now());
                runner.inject(timed);
                injected.add(Yaml.write(Yaml.parse(fault, "fault").with("at", Units.formatTime(timed.at()))));
            } catch (BadInputException e) {
                warn.accept(String.valueOf(e.getMessage()));
            }
        }
        if (runner.now() >= nextCheck) {
            nextCheck = runner.now() + SECOND;
            slots.forEach(Slot::closeIfAbandoned);
        }
    }

    private void answerControl(DatagramChannel channel) throws IOException {
        ByteBuffer message = ByteBuffer.allocate(Control.BYTES);
        for (SocketAddress from = channel.receive(message); from != null; from = channel.receive(message.clear())) {
            if (!message.hasRemaining() && control.answer(message, (InetSocketAddress) from)) {
                channel.send(message.clear(), from);
            }
        }
    }
}
