package io.rdmasim.programs;

import io.rdmasim.sim.linux.ProgramException;
import io.rdmasim.sim.linux.Signal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Has gdb write the stack traces and the core of a process that is about to die of a signal. */
final class PostMortem {
    private static final int MAX_SECONDS = 120;

    /**
     * Each thread waits in a signal handler of the shim, through which a core cannot be unwound once the shim's file has
     * gone. This gives the threads the program's own registers, and {@code restore()} takes that back.
     */
    private static final String LEAVE_SHIM = """
        names = "rax rbx rcx rdx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip".split()
        def read(frame):
            return {name: int(frame.read_register(name).cast(gdb.lookup_type("long"))) for name in names}
        def write(thread, registers):
            thread.switch()
            for name, value in registers.items():
                gdb.execute("set $%s = %d" % (name, value))
        def restore():
            for thread, registers in in_shim:
                write(thread, registers)
        first, in_shim = gdb.selected_thread(), []
        for thread in gdb.selected_inferior().threads():
            thread.switch()
            frame = gdb.newest_frame()
            while frame and frame.type() != gdb.SIGTRAMP_FRAME:
                frame = frame.older()
            if frame:
                in_shim.append((thread, read(gdb.newest_frame())))
                write(thread, read(frame.older()))
        first.switch()
        """;

    private PostMortem() {}

    /** Writes LABEL.txt and LABEL.core. A program that is started again and again keeps those of its first death. */
    static void write(Path folder, JobFolder job, long pid, int signal) {
        String name = job.label.replaceAll("[^\\w.-]", "_");
        Path trace = folder.resolve(name + ".txt");
        try {
            Files.createDirectories(folder);
            if (Files.exists(trace)) {
                return;
            }
            Files.writeString(trace, job.label + " is being killed by " + Signal.name(signal) + ".\n");
            Process gdb = new ProcessBuilder(
                            "gdb",
                            "-nx",
                            "-batch",
                            "-iex",
                            "set auto-load off",
                            "-iex",
                            "set debuginfod enabled off",
                            "-iex",
                            "set sysroot /",
                            "-iex",
                            "set solib-search-path " + job.path(),
                            "-p",
                            Long.toString(pid),
                            "-ex",
                            "python " + LEAVE_SHIM,
                            "-ex",
                            "thread apply all backtrace",
                            "-ex",
                            "gcore " + name + ".core",
                            "-ex",
                            "python restore()")
                    .directory(folder.toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(trace.toFile()))
                    .redirectErrorStream(true)
                    .start();
            if (!gdb.waitFor(MAX_SECONDS, TimeUnit.SECONDS)) {
                gdb.destroyForcibly();
            }
        } catch (IOException e) {
            throw new ProgramException("cannot write a stack trace and a core with gdb: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
