package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds sockets, names and interfaces to what Linux does. */
class SocketsTest {
    private static final String PYTHON = "/usr/bin/python3";
    private static final Path SCRIPTS = ProgramRig.CHECKOUT.resolve("core/programs/src/test/python");
    private static final String RAILS = "topology: 'rails:machines=2,rails=2'";

    @BeforeAll
    static void needPython() {
        ProgramRig.need(PYTHON);
    }

    @Test
    void socketsWithinAMachineAnswerAsTheyDoOnLinux() throws IOException {
        ProgramRig.Result result = run("topology: 'star:2'", "sockets.py");

        assertThat(result.lines()).isEqualTo(Files.readAllLines(SCRIPTS.resolve("sockets.txt")));
        assertThat(result.notSimulated()).isEmpty();
    }

    @Test
    void namesResolveToTheSimulatedAddressesOnly() {
        assertThat(run(RAILS, "network.py names h0 h0/mlx5_1 localhost leaf0 unknown.invalid")
                        .lines())
                .containsExactly(
                        "h0 ['10.0.0.1']",
                        "h0/mlx5_1 ['10.0.0.2']",
                        "localhost ['127.0.0.1']",
                        "leaf0 Name or service not known",
                        "unknown.invalid Name or service not known",
                        "h1");
    }

    @Test
    void theLastOfThousandsOfHostsResolves() {
        assertThat(run("topology: 'fat-tree:20'", "network.py names h1999").lines())
                .containsExactly("h1999 ['10.0.7.208']", "h1");
    }

    @Test
    void eachAdapterIsAnInterface() {
        assertThat(run(RAILS, "network.py interfaces").lines())
                .containsExactly(
                        "1 lo 127.0.0.1 ::1 127.0.0.1 255.0.0.0 65536 unknown",
                        "2 ib0 10.0.0.3 10.0.0.3 255.0.0.0 2044 up",
                        "3 ib1 10.0.0.4 10.0.0.4 255.0.0.0 2044 up");
        assertThat(run("topology: 'star:2', link_layer: roce, ip: ipv6", "network.py interfaces")
                        .lines())
                .contains("2 eth0 10.0.0.2 fd00::2 10.0.0.2 255.0.0.0 9000 up");
    }

    @Test
    void aPeersExitEndsTheStreamAndItsCrashResetsItAfterTheReboot() {
        ProgramRig.Result result = ProgramRig.repeatable(
                """
                fabric: {%s}
                apps:
                  - {app: program, name: server, hosts: h0, command: %s}
                  - {app: program, name: client, hosts: h1, start: 1s, command: %s}
                faults:
                  - {at: 3s, do: restart, hosts: h0, for: 1s}
                  - {at: 7s, do: crash, hosts: h0, for: 10s}
                """.formatted(RAILS, command("network.py serve"), command("network.py dial h0/mlx5_1")));

        String greeting = "::ffff:10.0.0.3 reached ::ffff:10.0.0.2";
        assertThat(result.succeeded("client").lines())
                .containsExactly(greeting, "b'' after 2", greeting, "ECONNRESET after 16");
    }

    @Test
    void whatIsNotSimulatedFailsAndIsReported() {
        ProgramRig.Result result = run("topology: 'star:2'", "network.py lacking");

        assertThat(result.lines()).containsExactly("EAFNOSUPPORT", "ENOTSUP", "ENETUNREACH");
        assertThat(result.notSimulated()).containsExactly("sockets of the address family 17", "UDP between machines");
    }

    private static ProgramRig.Result run(String fabric, String script) {
        return ProgramRig.run("fabric: {%s}\napps: [{app: program, name: test, hosts: h1, command: %s}]"
                        .formatted(fabric, command(script)))
                .succeeded("test");
    }

    private static String command(String script) {
        return PYTHON + " -I -S " + SCRIPTS + "/" + script;
    }
}
