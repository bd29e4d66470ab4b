package io.rdmasim.sim.linux;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.os.Caller;
import io.rdmasim.sim.host.verbs.PinnedMemory;
import org.jspecify.annotations.Nullable;

/** A real program's process, as the files that it uses see it. */
public interface LinuxProcess {
    /** The simulated process id. */
    int pid();

    LinuxMachine machine();

    /** The present address space. {@code exec} replaces it. */
    UserMemory memory();

    /** What the process's memory regions count against. A child starts with none pinned. */
    PinnedMemory pinned();

    Descriptors descriptors();

    RealProcess real();

    /** The app that the process belongs to, as do all that it forks. */
    AppProcess app();

    Command command();

    /** What verbs contexts and rdma_cm channels are opened with. Their costs go to the thread that is in a call. */
    Caller caller();

    /** Returns another process of this machine, or null if there is none with that id. */
    @Nullable
    LinuxProcess find(int pid);

    void signal(int signal);

    /** Tells the user, once, of something that the program did and that is not simulated as Linux has it. */
    void unsupported(String what);

    void addRings(SharedRings rings);

    void removeRings(SharedRings rings);
}
