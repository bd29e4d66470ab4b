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
                            "thread apply all backtrace",
                            "-ex",
                            "gcore " + name + ".core")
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
