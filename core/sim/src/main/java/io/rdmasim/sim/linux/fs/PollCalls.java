package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EBADF;
import static io.rdmasim.sim.linux.Errnos.EINTR;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.SystemCall.EPOLL_PWAIT;
import static io.rdmasim.sim.linux.SystemCall.EPOLL_PWAIT2;
import static io.rdmasim.sim.linux.SystemCall.EPOLL_WAIT;
import static io.rdmasim.sim.linux.SystemCall.POLL;
import static io.rdmasim.sim.linux.SystemCall.PPOLL;
import static io.rdmasim.sim.linux.SystemCall.PSELECT6;
import static io.rdmasim.sim.linux.SystemCall.SELECT;

import io.rdmasim.api.Time;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.Descriptors;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.Subsystem;
import io.rdmasim.sim.linux.Timespec;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** poll, select and epoll_wait, in all their forms. */
final class PollCalls implements Subsystem {
    private static final int POLLNVAL = 0x20;
    private static final int POLLRDNORM = 0x40;
    private static final int POLLWRNORM = 0x100;
    private static final int POLLFD_BYTES = 8;

    /** The events that put a descriptor into each of select's three sets. */
    private static final List<Integer> SELECT_EVENTS = List.of(
            OpenFile.POLLIN | OpenFile.POLLHUP | OpenFile.POLLERR,
            OpenFile.POLLOUT | OpenFile.POLLERR,
            OpenFile.POLLPRI);

    @Override
    public void install(LinuxMachine machine) {
        machine.on(POLL, call -> poll(call, Timespec.millis(call.intArg(2))));
        machine.on(PPOLL, call -> poll(masked(call, call.arg(3)), Timespec.duration(call.memory(), call.arg(2))));
        machine.on(SELECT, call -> select(call, Timespec.timeval(call.memory(), call.arg(4)), Time.MICROSECOND));
        machine.on(
                PSELECT6,
                call -> select(
                        masked(call, call.arg(5) == 0 ? 0 : call.memory().readLong(call.arg(5))),
                        Timespec.duration(call.memory(), call.arg(4)),
                        Time.NANOSECOND));
        machine.on(EPOLL_WAIT, call -> epollWait(call, Timespec.millis(call.intArg(3))));
        machine.on(EPOLL_PWAIT, call -> epollWait(masked(call, call.arg(4)), Timespec.millis(call.intArg(3))));
        machine.on(
                EPOLL_PWAIT2,
                call -> epollWait(masked(call, call.arg(4)), Timespec.duration(call.memory(), call.arg(3))));
    }

    /** Returns those of the wanted events that hold. Errors and hang-ups are always wanted. */
    static int events(OpenFile file, int wanted) {
        int events = file.poll();
        events |= ((events & OpenFile.POLLIN) != 0 ? POLLRDNORM : 0)
                | ((events & OpenFile.POLLOUT) != 0 ? POLLWRNORM : 0);
        return events & (wanted | OpenFile.POLLERR | OpenFile.POLLHUP);
    }

    private static Call masked(Call call, long maskAddress) {
        if (maskAddress != 0) {
            call.maskSignals(call.memory().readLong(maskAddress));
        }
        return call;
    }

    /** Returns a test of a descriptor's events. A real file is always ready. */
    private static IntSupplier watch(Call call, int descriptor, int wanted) {
        OpenFile file = call.file(descriptor);
        if (file != null) {
            return () -> events(file, wanted);
        }
        int events = descriptor < 0
                ? 0
                : call.isOpen(descriptor)
                        ? wanted & (OpenFile.POLLIN | OpenFile.POLLOUT | POLLRDNORM | POLLWRNORM)
                        : POLLNVAL;
        return () -> events;
    }

    /** Returns when something is ready or the time is up. */
    private static void await(Call call, long timeout, BooleanSupplier ready) {
        if (ready.getAsBoolean()) {
            return;
        }
        long deadline = Time.plus(call.startedAt(), timeout);
        if (timeout == 0) {
            call.foundNothing(List.of(call.number(), call.arg(0)));
        } else if (call.machine().now() < deadline) {
            throw call.waitUntil(ready, deadline);
        }
    }

    private static long poll(Call call, long timeout) {
        require(call.arg(1) >= 0 && call.arg(1) <= Descriptors.LIMIT, EINVAL);
        int count = call.intArg(1);
        ByteBuffer entries = call.memory().struct(call.arg(0), count * POLLFD_BYTES);
        List<IntSupplier> watched = IntStream.range(0, count)
                .mapToObj(i -> watch(call, entries.getInt(i * POLLFD_BYTES), entries.getShort(i * POLLFD_BYTES + 4)))
                .toList();
        await(call, timeout, () -> watched.stream().anyMatch(events -> events.getAsInt() != 0));
        int ready = 0;
        for (int i = 0; i < count; i++) {
            int events = watched.get(i).getAsInt();
            entries.putShort(i * POLLFD_BYTES + 6, (short) events);
            ready += events != 0 ? 1 : 0;
        }
        call.memory().write(call.arg(0), entries);
        return ready;
    }

    private static long select(Call call, long timeout, long unit) {
        record Member(int set, int descriptor, BooleanSupplier ready) {}
        require(call.intArg(0) >= 0, EINVAL);
        int count = Math.min(call.intArg(0), Descriptors.LIMIT);
        int bytes = (count + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
        List<Integer> sets = IntStream.range(0, SELECT_EVENTS.size())
                .filter(set -> call.arg(set + 1) != 0)
                .boxed()
                .toList();
        List<Member> members = new ArrayList<>();
        for (int set : sets) {
            int wanted = SELECT_EVENTS.get(set);
            BitSet.valueOf(call.memory().read(call.arg(set + 1), bytes)).get(0, count).stream()
                    .forEach(descriptor -> {
                        IntSupplier events = watch(call, descriptor, wanted);
                        require(events.getAsInt() != POLLNVAL, EBADF);
                        members.add(new Member(set, descriptor, () -> (events.getAsInt() & wanted) != 0));
                    });
        }
        call.onInterrupt(() -> {
            writeTimeLeft(call, timeout, unit);
            return -EINTR;
        });
        await(call, timeout, () -> members.stream().anyMatch(member -> member.ready.getAsBoolean()));
        List<Member> ready =
                members.stream().filter(member -> member.ready.getAsBoolean()).toList();
        for (int set : sets) {
            BitSet result = new BitSet();
            ready.stream().filter(member -> member.set == set).forEach(member -> result.set(member.descriptor));
            call.memory().write(call.arg(set + 1), Arrays.copyOf(result.toByteArray(), bytes));
        }
        writeTimeLeft(call, timeout, unit);
        return ready.size();
    }

    private static void writeTimeLeft(Call call, long timeout, long unit) {
        if (timeout != Time.NEVER) {
            long left = Math.max(0, timeout - (call.machine().now() - call.startedAt()));
            call.memory().write(call.arg(4), Timespec.put(UserMemory.newStruct(Timespec.BYTES), left, unit));
        }
    }

    private static long epollWait(Call call, long timeout) {
        Epoll epoll = call.file(call.intArg(0), Epoll.class, EINVAL);
        require(call.intArg(2) > 0, EINVAL);
        await(call, timeout, () -> epoll.poll() != 0);
        return epoll.report(call, call.arg(1), call.intArg(2));
    }
}
