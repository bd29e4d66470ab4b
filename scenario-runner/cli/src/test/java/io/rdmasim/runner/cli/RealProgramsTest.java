package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on scenarios with real programs. These are shell scripts, so that a test can tell whether one has run. */
class RealProgramsTest {
    @TempDir
    Path dir;

    private Path scenario;
    private Path script;
    private Path marker;
    private Path run;

    @BeforeEach
    void writeAProjectWithRelativePaths() throws IOException {
        Path project = Files.createDirectory(dir.resolve("project"));
        marker = dir.resolve("has-run");
        run = dir.resolve("run");
        script = project.resolve("tool");
        writeScript("read word < tool.conf; echo $1 $word $COLOUR");
        Files.writeString(project.resolve("tool.conf"), "configured\n");
        scenario = Files.writeString(project.resolve("s.yaml"), """
                duration: 1s
                fabric: {topology: 'star:4'}
                apps:
                  - {app: program, name: tool, hosts: 'h[1-2]', command: './tool {host}', files: [tool.conf], env: {COLOUR: red}}
                """);
    }

    @Test
    void noCommandStartsAProgramUnasked() throws IOException {
        Path export = dir.resolve("run.rdmasim");
        rdmasim("run", scenario, "--out", run, "--allow-programs").expect(0);
        rdmasim("export", run, export, "--allow-programs").expect(0);
        Files.delete(marker);

        for (List<?> command : List.<List<?>>of(
                List.of("run", scenario, "--out", dir.resolve("other")),
                List.of("run", scenario, "--out", dir.resolve("other"), "--cluster"),
                List.of("sweep", scenario),
                List.of("shrink", scenario),
                List.of("ibsim", scenario, "--port", 0),
                List.of("exec", "--scenario", scenario, "--", "true"),
                List.of("replay", run),
                List.of("replay", export),
                List.of("export", run, dir.resolve("other")))) {
            assertThat(rdmasim(command.toArray()).expect(2).err())
                    .contains("--allow-programs", "tool on h1 and 1 more: COLOUR=red " + script + " h1");
        }
        rdmasim("validate", scenario).expect(0);
        rdmasim("explain", export).expect(0);
        assertThat(rdmasim("events", export).expect(0).out()).contains("h2 program.exit app=0 name=tool status=0");
        assertThat(marker).doesNotExist();
        assertThat(dir.resolve("other")).doesNotExist();
    }

    @Test
    void theListIncludesACommandThatAFaultBringsIn() {
        assertThat(rdmasim(
                                "run",
                                scenario,
                                "--set",
                                "faults=[{at: 1ms, do: restart, hosts: h2, for: 1ms, set: {command: other -x}}]")
                        .expect(2)
                        .err())
                .contains("after fault 0: COLOUR=red other -x");
    }

    @Test
    void aRunsFolderFindsItsProgramsAndRefusesChangedOnes() throws IOException {
        assertThat(rdmasim("run", scenario, "--out", run, "--allow-programs")
                        .expect(0)
                        .out())
                .contains(
                        "h1: h1 configured red",
                        "h2: h2 configured red",
                        "2 programs started: 2 succeeded, 0 failed, 0 still running");
        Path export = dir.resolve("run.rdmasim");
        rdmasim("export", run, export, "--allow-programs").expect(0);
        assertThat(rdmasim("replay", run, "--allow-programs").expect(0).out()).contains("and so does the digest");
        assertThat(rdmasim("replay", export, "--node", "h2", "--allow-programs")
                        .expect(0)
                        .out())
                .contains("h2 alone", "and so does the digest");

        Path checksums = run.resolve("programs.sha256");
        Files.writeString(
                checksums, Files.readString(checksums).replaceFirst("\\w{64}(?=  \\S*/libc\\.so)", "0".repeat(64)));
        assertThat(rdmasim("replay", run, "--allow-programs").expect(2).err()).contains("libc.so.6: has changed since");

        writeScript("echo rebuilt");
        Files.delete(marker);
        assertThat(rdmasim("replay", export, "--allow-programs").expect(2).err())
                .contains("tool: is not the file that the run used");
        assertThat(marker).doesNotExist();
        assertThat(rdmasim("run", run.resolve("scenario.yaml"), "--out", dir.resolve("again"), "--allow-programs")
                        .expect(0)
                        .out())
                .contains("h1: rebuilt");
    }

    @Test
    void aProgramThatFailsIsStartedAgainCountedAndExplained() throws IOException {
        writeScript("[ $1 = h1 ] && exec sleep 10; echo no luck >&2; exit 3");
        assertThat(rdmasim(
                                "run",
                                scenario,
                                "--out",
                                run,
                                "--allow-programs",
                                "--set",
                                "apps.tool.respawn=400ms",
                                "--set",
                                "faults=[{at: 500ms, do: restart, hosts: h1, for: 1ms}]")
                        .expect(0)
                        .out())
                .contains("5 programs started: 0 succeeded, 3 failed, 1 still running");
        assertThat(rdmasim("explain", run).expect(0).out())
                .contains(
                        "apps that failed: 3",
                        "the program 'tool' on h2 exited with status 3",
                        "after printing \"no luck\"");
        assertThat(ProcessHandle.current().descendants())
                .noneMatch(process -> process.info().command().orElse("").endsWith("/sleep"));
    }

    @Test
    void aCallThatIsNotSimulatedIsAFinding() throws IOException {
        writeScript("unshare --ipc true; exit 0");
        assertThat(rdmasim(
                                "run",
                                scenario,
                                "--out",
                                run,
                                "--allow-programs",
                                "--set",
                                "expect.findings.not-simulated=2")
                        .expect(0)
                        .out())
                .contains("The program 'tool' on h", "used the system call unshare, which is not simulated");
        assertThat(rdmasim("explain", run).expect(0).out()).contains("finding not-simulated");
    }

    @Test
    void shrinkKeepsTheWayInWhichAProgramFails() throws IOException {
        writeScript("[ $1 = h1 ] && sleep 0.1 && exit 1; kill -SEGV $$");
        Path least = dir.resolve("least.yaml");
        assertThat(rdmasim("sweep", scenario, "--allow-programs", "--set", "expect.apps.tool.failed=0")
                        .expect(1)
                        .out())
                .contains("apps.tool.failed is 2", "--set expect.apps.tool.failed=0 --allow-programs");
        rdmasim("shrink", scenario, "--allow-programs", "--metric", "apps.tool.failed", "--out", least)
                .expect(0);
        assertThat(least).content(UTF_8).contains("was killed by SIGSEGV");
        rdmasim("run", least, "--out", run, "--allow-programs", "--post-mortem").expect(1);
        try (Stream<Path> files = Files.list(run.resolve("post-mortem"))) {
            assertThat(files.map(file -> file.toString().replaceFirst(".*\\.", "")))
                    .containsExactlyInAnyOrder("txt", "core");
        }
    }

    @Test
    void aProgramThatCannotRunIsRefusedBeforeTheRun() throws IOException {
        assertThat(rdmasim("run", scenario, "--out", run, "--allow-programs", "--set", "apps.tool.command=no-such-tool")
                        .expect(2)
                        .err())
                .contains("apps.tool.command: there is no program 'no-such-tool' on PATH");
        assertThat(rdmasim("run", scenario, "--out", run, "--allow-programs", "--set", "apps.tool.files=lost.conf")
                        .expect(2)
                        .err())
                .contains("apps.tool.files", "lost.conf: no such file");
        Files.writeString(script, "no header");
        assertThat(rdmasim("run", scenario, "--out", run, "--allow-programs")
                        .expect(2)
                        .err())
                .contains("neither an ELF executable nor a script");
        assertThat(run).doesNotExist();
    }

    @Test
    void execPassesOnTheStreamsAndTheStatus() {
        Cli result = rdmasim(
                        "exec", "--on", "h1", "--env", "A=b", "sh", "-c", "printf '%s {host}' $A; uname -n >&2; exit 7")
                .expect(7);
        assertThat(result.out()).isEqualTo("b {host}");
        assertThat(result.err()).isEqualTo("h1\n");
        assertThat(rdmasim("exec", "--set", "duration=1s", "--", "sleep", "2")
                        .expect(1)
                        .err())
                .contains("had not ended");
    }

    private void writeScript(String body) throws IOException {
        Files.writeString(script, "#!/bin/sh\n: > " + marker + "\n" + body + "\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }
}
