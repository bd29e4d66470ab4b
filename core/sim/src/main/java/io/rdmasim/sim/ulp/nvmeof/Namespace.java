package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A subsystem's multipath block device. I/O takes a live path as the policy says, and moves to another when that fails. With no live
 * path, it waits as long as any may reconnect (nvme_available_path).
 */
final class Namespace {
    private static final long IO_TIMEOUT = 30 * SECOND;

    /** Follows the progress of one I/O. */
    interface Waiter {
        /** A target has the command, and is not expected to answer before this time. */
        void dueAt(long time);

        /** The I/O's path has failed, so it is overdue until another target has the command. */
        void requeued();

        /** The I/O has ended. This runs on the process's thread. */
        void ended(boolean succeeded);
    }

    private record Io(Command command, long startedAt, Waiter waiter) {}

    private final AppProcess process;
    private final NvmeHost.IoPolicy policy;
    private final String subsystem;
    private final List<Controller> paths = new ArrayList<>();
    /** The I/Os that have not ended, oldest first. */
    private final List<Io> open = new ArrayList<>();

    private final List<Io> waiting = new ArrayList<>();
    private @Nullable Runnable whenFound;

    /** The place in {@link #paths} of the one that was used last, or -1. */
    private int current = -1;

    Namespace(AppProcess process, String subsystem, NvmeHost.IoPolicy policy) {
        this.process = process;
        this.policy = policy;
        this.subsystem = subsystem;
    }

    String subsystem() {
        return subsystem;
    }

    void addPath(Controller path) {
        paths.add(path);
    }

    /** Sets the callback that runs when the device appears, which is when its first path goes live. */
    void whenFound(Runnable user) {
        whenFound = user;
    }

    boolean isGone() {
        return paths.stream().allMatch(Controller::isRemoved);
    }

    void submit(Command command, Waiter waiter) {
        Io io = new Io(command, process.now(), waiter);
        open.add(io);
        route(io);
    }

    void pathsChanged() {
        if (whenFound != null && paths.stream().anyMatch(Controller::isLive)) {
            process.thread().post(whenFound);
            whenFound = null;
        }
        List<Io> again = List.copyOf(waiting);
        waiting.clear();
        again.forEach(this::route);
    }

    /** The age of the oldest I/O that has not ended. */
    long stall(long now) {
        return open.isEmpty() ? 0 : now - open.get(0).startedAt;
    }

    private void route(Io io) {
        current = nextPath();
        if (current >= 0) {
            send(io, paths.get(current));
        } else if (paths.stream().anyMatch(Controller::mayReturn)) {
            waiting.add(io);
        } else {
            end(io, false);
        }
    }

    /** Returns the place of the live path that the next I/O takes, or -1 if there is none (nvme_find_path). */
    private int nextPath() {
        boolean inTurn = policy == NvmeHost.IoPolicy.ROUND_ROBIN;
        if (!inTurn && current >= 0 && paths.get(current).isLive()) {
            return current;
        }
        int first = inTurn ? current + 1 : 0;
        return IntStream.range(first, first + paths.size())
                .map(place -> place % paths.size())
                .filter(place -> paths.get(place).isLive())
                .findFirst()
                .orElse(-1);
    }

    private void send(Io io, Controller path) {
        Payload blocks = io.command.blocks();
        boolean writes = io.command.opcode() == Command.WRITE;
        path.submit(new HostQueue.Request(
                io.command,
                writes ? blocks : Payload.EMPTY,
                writes ? 0 : blocks.length(),
                IO_TIMEOUT,
                () -> {
                    if (path.serviceTime() > 0) {
                        io.waiter.dueAt(process.now() + path.serviceTime());
                    }
                },
                (response, data) -> {
                    if (!writes && response.status() == Response.SUCCESS) {
                        process.report().checked(blocks.length(), data.equals(blocks));
                    }
                    end(io, response.status() == Response.SUCCESS);
                },
                () -> {
                    io.waiter.requeued();
                    route(io);
                }));
    }

    private void end(Io io, boolean succeeded) {
        open.remove(io);
        Recorder recorder = process.ibDevice().node().recorder();
        recorder.observer().reached(Peak.NVME_IO_STALL, process.now() - io.startedAt);
        if (!succeeded) {
            recorder.count(Counter.NVME_IO_ERRORS);
        }
        process.thread().post(() -> io.waiter.ended(succeeded));
    }
}
