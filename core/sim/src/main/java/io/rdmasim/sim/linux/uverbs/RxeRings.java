package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENOMEM;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static io.rdmasim.sim.linux.UserMemory.PAGE_BYTES;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxProcess;
import io.rdmasim.sim.linux.SharedRings;
import io.rdmasim.sim.linux.SystemCall;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rings that one context shares with the rxe provider. */
final class RxeRings implements SharedRings {
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED_ANONYMOUS_NORESERVE = 0x1 | 0x20 | 0x4000;

    private final LinuxProcess process;
    private final Map<Long, RxeRing> rings = new LinkedHashMap<>();
    private final List<Qp> qps = new ArrayList<>();
    private long indexesSeen;
    private long nextOffset = PAGE_BYTES;

    RxeRings(LinuxProcess process) {
        this.process = process;
        process.addRings(this);
    }

    RxeRing create(int entries, int entryBytes, Runnable onMapped) {
        RxeRing ring = new RxeRing(nextOffset, entries, entryBytes, onMapped);
        nextOffset += PAGE_BYTES;
        rings.put(ring.offset, ring);
        return ring;
    }

    /** Handles mmap. The ring becomes plain shared memory of the process, which the kernel reaches as it does a region. */
    long map(Call call) {
        RxeRing ring = rings.get(call.arg(5));
        if (ring == null || ring.isMapped() || call.arg(1) != ring.bytes()) {
            throw error(EINVAL);
        }
        long address =
                call.execute(SystemCall.MMAP, 0, ring.bytes(), PROT_READ_WRITE, MAP_SHARED_ANONYMOUS_NORESERVE, -1, 0);
        require(address > 0, ENOMEM);
        ring.mapAt(call.memory().real(), address);
        return address;
    }

    void add(UserQp user) {
        qps.add(user.qp());
    }

    void remove(UserQp user) {
        qps.remove(user.qp());
        remove(requireNonNull(user.sends()).ring);
        RxeReceiveQueue receives = user.receives();
        if (receives != null) {
            remove(receives.ring);
        }
    }

    void remove(RxeRing ring) {
        ring.unmap();
        rings.remove(ring.offset);
    }

    void close() {
        rings.values().forEach(RxeRing::unmap);
        process.removeRings(this);
    }

    /** Receives are posted without a call, so those posted in ERR are looked for whenever the process has run. */
    @Override
    public void turnEnded() {
        qps.forEach(Qp::flushLateReceives);
    }

    @Override
    public boolean checkForProgress() {
        long before = indexesSeen;
        indexesSeen = rings.values().stream().mapToLong(RxeRing::indexes).reduce(Digest.EMPTY, Digest::fold);
        return indexesSeen != before;
    }
}
