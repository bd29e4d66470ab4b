package io.rdmasim.sim.linux.fs;

import static io.rdmasim.sim.linux.Errnos.EBADF;
import static io.rdmasim.sim.linux.Errnos.EEXIST;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ELOOP;
import static io.rdmasim.sim.linux.Errnos.ENOENT;
import static io.rdmasim.sim.linux.Errnos.EPERM;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.OpenFile;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** An epoll instance. */
final class Epoll extends OpenFile {
    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLL_CTL_MOD = 3;
    private static final int EPOLLONESHOT = 1 << 30;
    private static final int EPOLLET = 1 << 31;
    private static final int EVENT_BYTES = 12;

    /** How deep one instance may lie within others, as EP_MAX_NESTS has it. */
    private static final int MAX_NESTING = 4;

    /** A file that is watched. As in Linux it is known by its descriptor too, and is watched until its last one is closed. */
    private static final class Interest {
        final int descriptor;
        final OpenFile file;
        int events;
        long data;
        boolean disabled;

        /** The file's count of changes when it was last reported, for edge triggering. */
        long reportedAt;

        Interest(int descriptor, OpenFile file) {
            this.descriptor = descriptor;
            this.file = file;
        }

        int ready() {
            boolean silent = disabled || file.isReleased() || ((events & EPOLLET) != 0 && file.changes() == reportedAt);
            return silent ? 0 : PollCalls.events(file, events);
        }
    }

    private final List<Interest> interests = new ArrayList<>();

    Epoll(LinuxMachine machine) {
        super(machine);
    }

    long control(Call call) {
        int descriptor = call.intArg(2);
        OpenFile file = DescriptorCalls.simulated(call, descriptor);
        if (file == null) {
            throw error(call.isOpen(descriptor) ? EPERM : EBADF);
        }
        require(file != this, EINVAL);
        interests.removeIf(interest -> interest.file.isReleased());
        Optional<Interest> known = interests.stream()
                .filter(interest -> interest.descriptor == descriptor && interest.file == file)
                .findFirst();
        switch (call.intArg(1)) {
            case EPOLL_CTL_ADD -> {
                require(known.isEmpty(), EEXIST);
                require(!(file instanceof Epoll inner && inner.reaches(this, 1)), ELOOP);
                interests.add(configured(new Interest(descriptor, file), call));
            }
            case EPOLL_CTL_MOD -> configured(known.orElseThrow(() -> error(ENOENT)), call);
            case EPOLL_CTL_DEL -> interests.remove(known.orElseThrow(() -> error(ENOENT)));
            default -> throw error(EINVAL);
        }
        changed();
        return 0;
    }

    /** Writes up to {@code most} events. Files that are reported go to the back, so that none is starved. */
    int report(Call call, long address, int most) {
        List<Interest> ready = interests.stream()
                .filter(interest -> interest.ready() != 0)
                .limit(most)
                .toList();
        ByteBuffer events = UserMemory.newStruct(ready.size() * EVENT_BYTES);
        ready.forEach(interest -> events.putInt(interest.ready()).putLong(interest.data));
        call.memory().write(address, events);
        for (Interest interest : ready) {
            interest.reportedAt = interest.file.changes();
            interest.disabled = (interest.events & EPOLLONESHOT) != 0;
            interests.remove(interest);
            interests.add(interest);
        }
        return ready.size();
    }

    @Override
    public int poll() {
        return interests.stream().anyMatch(interest -> interest.ready() != 0) ? POLLIN : 0;
    }

    @Override
    public long changes() {
        return super.changes()
                + interests.stream()
                        .mapToLong(interest -> interest.file.changes())
                        .sum();
    }

    private static Interest configured(Interest interest, Call call) {
        ByteBuffer event = call.memory().struct(call.arg(3), EVENT_BYTES);
        interest.events = event.getInt();
        interest.data = event.getLong();
        interest.disabled = false;
        interest.reportedAt = -1;
        return interest;
    }

    /** Whether this instance leads to another, or lies too deep. */
    private boolean reaches(Epoll other, int depth) {
        return this == other
                || depth > MAX_NESTING
                || interests.stream()
                        .anyMatch(interest -> interest.file instanceof Epoll inner && inner.reaches(other, depth + 1));
    }
}
