package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A subsystem's multipath block device. I/O stays on one live path and moves to another when that fails. With no live
 * path, it waits as long as any may reconnect (nvme_available_path).
 */
final class Namespace {
    private static final long IO_TIMEOUT = 30 * SECOND;

    private record Io(Command command, long startedAt, Consumer<Boolean> done) {}

    private final AppProcess process;
    private final Driver driver;
    private final String subsystem;
    private final List<Controller> paths = new ArrayList<>();
    /** The I/Os that have not ended, oldest first. */
    private final List<Io> open = new ArrayList<>();

    private final List<Io> waiting = new ArrayList<>();
    private @Nullable Runnable whenFound;
    private @Nullable Controller current;

    Namespace(AppProcess process, Driver driver, String subsystem) {
        this.process = process;
        this.driver = driver;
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

    /** Submits an I/O. {@code done} runs in the process, and is told whether the I/O succeeded. */
    void submit(Command command, Consumer<Boolean> done) {
        Io io = new Io(command, process.now(), done);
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
        if (current == null || !current.isLive()) {
            current = paths.stream().filter(Controller::isLive).findFirst().orElse(null);
        }
        if (current != null) {
            send(io, current);
        } else if (paths.stream().anyMatch(Controller::mayReturn)) {
            waiting.add(io);
        } else {
            end(io, false);
        }
    }

    private void send(Io io, Controller path) {
        Payload blocks = io.command.blocks();
        boolean writes = io.command.opcode() == Command.WRITE;
        path.submit(new HostQueue.Request(
                io.command,
                writes ? blocks : Payload.EMPTY,
                writes ? 0 : blocks.length(),
                IO_TIMEOUT,
                (response, data) -> {
                    if (!writes && response.status() == Response.SUCCESS) {
                        process.report().checked(blocks.length(), data.equals(blocks));
                    }
                    end(io, response.status() == Response.SUCCESS);
                },
                () -> route(io)));
    }

    private void end(Io io, boolean succeeded) {
        open.remove(io);
        driver.recorder().observer().reached(Peak.NVME_IO_STALL, process.now() - io.startedAt);
        if (!succeeded) {
            driver.recorder().count(Counter.NVME_IO_ERRORS);
        }
        process.thread().post(() -> io.done.accept(succeeded));
    }
}
