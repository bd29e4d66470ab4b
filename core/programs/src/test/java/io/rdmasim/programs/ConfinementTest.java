package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.runtime.Watchdog;
import io.rdmasim.sim.event.ProgramEvent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program either runs intercepted and cut off from the real network, or does not run; and none outlives its run. */
@Tag("slow")
class ConfinementTest {
    private static final String POSIX = "core/programs/src/test/c/posix.c";

    @TempDir
    Path folder;

    private static ProgramRig.Result run(Object command) {
        return ProgramRig.run(KernelTest.scenario(command.toString()));
    }

    /** Returns the processes of this machine that run an executable. */
    private static List<ProcessHandle> running(Path executable) {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().command().equals(Optional.of(executable.toString())))
                .toList();
    }

    @Test
    void aProgramHasItsOwnNetworkNamespaceAndASeccompFilter() throws Exception {
        List<String> lines = run(ProgramRig.compile("core/programs/src/test/c/confined.c", folder))
                .succeeded("test")
                .lines();
        assertThat(lines.get(0))
                .startsWith("net:")
                .isNotEqualTo(
                        Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString());
        assertThat(lines.subList(1, lines.size()))
                .as("no_new_privs, and seccomp's filter mode")
                .containsExactly("1", "2");
    }

    @Test
    void aStaticBinaryIsRefusedByName() throws Exception {
        Path linked = ProgramRig.compile(POSIX, folder, "-static");
        assertThatThrownBy(() -> run(linked)).hasMessageContaining(linked + " is statically linked");

        ProgramRig.Result started = run("[sh, -c, " + linked + " identity]");
        assertThat(started.metric("apps.test.failed")).isOne();
        assertThat(started.notSimulated()).singleElement().asString().contains(linked.toString(), "statically linked");

        Path script = Files.writeString(folder.resolve("script"), "#!" + linked + "\n");
        Files.setAttribute(script, "unix:mode", 0755);
        assertThatThrownBy(() -> run(script))
                .hasMessageContaining("is a script for " + linked + ", which is statically linked");
    }

    @Test
    void aSetuidBinaryAndOneForAnotherProcessorAreRefused() throws Exception {
        Path executable = ProgramRig.compile(POSIX, folder);
        Files.setAttribute(executable, "unix:mode", 04755);
        assertThatThrownBy(() -> run(executable)).hasMessageContaining("is setuid or setgid");

        byte[] bytes = Files.readAllBytes(executable);
        bytes[18] = (byte) 183;
        Files.setAttribute(Files.write(executable, bytes), "unix:mode", 0755);
        assertThatThrownBy(() -> run(executable)).hasMessageContaining("is not built for x86-64");
    }

    @Test
    void aMissingLibraryIsTheProgramsFailure() throws Exception {
        Path library = ProgramRig.compile("core/programs/src/test/c/confined.c", folder, "-shared", "-fPIC");
        Path executable = ProgramRig.compile(POSIX, folder, "-Wl,--no-as-needed", library.toString());
        Files.delete(library);
        ProgramRig.Result result = run(executable);
        assertThat(result.events(ProgramEvent.Exited.class))
                .extracting(ProgramEvent.Exited::status)
                .containsExactly(127);
        assertThat(result.output()).contains("error while loading shared libraries");
    }

    @Test
    void anEndlessLoopEndsTheRunAndItsProcess() throws Exception {
        Path executable = ProgramRig.compile(POSIX, folder);
        System.setProperty(Watchdog.LIMIT_PROPERTY, "3");
        try {
            assertThatThrownBy(() -> run(executable + " endless"))
                    .hasMessageStartingWith("the app 'test' failed on h1")
                    .hasMessageEndingWith(
                            "the program has made no system call for 3 s of real time, so it loops endlessly or blocks in a call on a real file");
        } finally {
            System.clearProperty(Watchdog.LIMIT_PROPERTY);
        }
        awaitNone(executable);
    }

    @Test
    void childrenThatSleepAtTheEndAreKilled() throws Exception {
        Path sleep = Files.copy(Executables.find("sleep"), folder.resolve("sleep"), StandardCopyOption.COPY_ATTRIBUTES);
        ProgramRig.Result result = run("[sh, -c, \"" + sleep + " 1d & " + sleep + " 1d &\"]");
        assertThat(result.metric("apps.test.running"))
                .as("the program lives on in its children")
                .isOne();
        assertThat(running(sleep)).isEmpty();
    }

    @Test
    void aProgramThatMakesNoCallsDiesWithTheJvm() throws Exception {
        Path executable = ProgramRig.compile(POSIX, folder);
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "-Djava.io.tmpdir=" + folder,
                        "-D" + Watchdog.LIMIT_PROPERTY + "=0",
                        "-Drdmasim.checkout=" + ProgramRig.CHECKOUT,
                        Simulator.class.getName(),
                        executable + " endless")
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        try {
            while (running(executable).stream()
                    .noneMatch(process -> process.info()
                                    .totalCpuDuration()
                                    .orElse(Duration.ZERO)
                                    .toMillis()
                            > 100)) {
                assertThat(jvm.isAlive())
                        .as(Files.readString(folder.resolve("log")))
                        .isTrue();
                Thread.sleep(50);
            }
        } finally {
            jvm.destroyForcibly().waitFor();
        }
        awaitNone(executable);
    }

    @Test
    void gdbShowsWhereAProgramHasDied() throws Exception {
        ProgramRig.need("gdb");
        Path traces = folder.resolve("traces");
        ProgramRig.run(
                KernelTest.scenario(ProgramRig.compile(POSIX, folder) + " crash"),
                1,
                new NativeLauncher(traces, file -> {}));
        assertThat(traces.resolve("h1-test.txt"))
                .content()
                .contains("SIGSEGV")
                .containsPattern("crash \\(\\) at .*posix.c:\\d+");
        assertThat(traces.resolve("h1-test.core")).isNotEmptyFile();
    }

    private static void awaitNone(Path executable) throws InterruptedException {
        for (int tries = 0; tries < 200 && !running(executable).isEmpty(); tries++) {
            Thread.sleep(50);
        }
        List<ProcessHandle> left = running(executable);
        left.forEach(ProcessHandle::destroyForcibly);
        assertThat(left).isEmpty();
    }

    /** A JVM to be killed. */
    public static final class Simulator {
        private Simulator() {}

        public static void main(String[] arguments) {
            run(arguments[0]);
        }
    }
}
