package io.rdmasim.sim.linux;

import java.util.List;
import java.util.Optional;

/** A real process. It stands still except while one of its threads has been told to run. */
public interface RealProcess {
    /** The real process id. It differs from run to run, so it must never reach the program or the model's state. */
    long pid();

    /** The present address space. */
    RealMemory memory();

    /** Maps a path that the program has used to the real one. Its working folder and /dev/shm are private. */
    String realPath(String path);

    /** Maps a real path back to the program's, which is the same in every run. */
    String programPath(String realPath);

    /** Returns why the file at a real path cannot run under the shim, as for a static binary. */
    Optional<String> refusal(String realPath);

    /** Returns the entries that every environment must hold for the shim to work, given one that a program has made. */
    List<String> withShim(List<String> environment);

    /** Gives a debugger the chance to look at a process that is about to die of a signal that dumps core. */
    void beforeCoreDump(int signal);

    /** Kills the process, and returns when it has closed its files. */
    void kill();
}
