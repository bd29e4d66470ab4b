package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** librdmacm's example programs and fio, between two hosts and against the built-in tools. */
@Tag("slow")
class RdmaCmToolsTest {
    private static final String SECOND_PING =
            "ping data: rdma-ping-1: BCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrs";

    @BeforeAll
    static void findPrograms() {
        ProgramRig.need("rping", "ucmatose", "udaddy", "mckey", "rstream", "fio");
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void rping(String linkLayer) {
        ProgramRig.Result result = between(linkLayer, "rping -s -v", "rping -c -a h1 -v -V -C 2");
        assertThat(result.lines()).contains(SECOND_PING, "server " + SECOND_PING);
        assertThat(result.metric("connections.established")).isEqualTo(1);
        assertThat(result.metric("connections.lost")).isZero();
        assertThat(result.metric("connections.unrecovered")).isZero();
    }

    @Test
    void rpingOverIpv6WithItsOwnQp() {
        assertThat(between("roce, ip: ipv6", "rping -s -q -a ::", "rping -c -q -a fd00::2 -v -V -C 2")
                        .lines())
                .contains(SECOND_PING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void ucmatoseMigratesItsIds(String linkLayer) {
        ProgramRig.Result result = between(linkLayer, "ucmatose -c 2 -C 3 -m", "ucmatose -s h1 -c 2 -C 3 -m -t 32");
        assertThat(result.output("client")).contains("migrating to new event channel", "return status 0");
        assertThat(result.metric("connections.wanted")).isEqualTo(2);
        assertThat(result.metric("connections.unrecovered")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"infiniband,udp", "infiniband,ipoib", "roce,udp"})
    void udaddy(String linkLayer, String space) {
        String options = " -C 3 -p " + (space.equals("udp") ? "0x111" : "0x2");
        ProgramRig.Result result = between(linkLayer, "udaddy" + options, "udaddy -s h1" + options);
        assertThat(result.output("client")).contains("data transfers complete", "return status 0");
        assertThat(result.metric("connections.wanted")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"infiniband,ff12:4001:ffff::f01:203", "roce,::ffff:239.1.2.3"})
    void mckey(String linkLayer, String group) {
        ProgramRig.Result result =
                between(linkLayer, "mckey -m 239.1.2.3 -b h1 -C 3", "mckey -m 239.1.2.3 -b h2 -C 3 -s");
        assertThat(result.output("server")).contains("joined dgid: " + group, "data transfers complete");
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void rstream(String linkLayer) {
        String options = " -S 70000 -C 5 -I 2 -T verify";
        assertThat(between(linkLayer, "rstream" + options, "rstream -s h1" + options)
                        .output("client"))
                .containsPattern("custom +68k +5 +2 +1.3m");
    }

    /** fio connects without RNR retries, so the receiver needs the deeper queue. */
    @ParameterizedTest
    @CsvSource({"infiniband,write", "roce,send"})
    void fio(String linkLayer, String verb) {
        String fio = "fio --name=job --ioengine=rdma --port=7500 --bs=4k --size=64k";
        ProgramRig.Result result = between(
                linkLayer,
                fio + " --rw=read --iodepth=16",
                fio + " --rw=write --iodepth=4 --hostname=h1 --verb=" + verb);
        assertThat(result.output("client")).contains("err= 0", "issued rwts: total=0,16,0,0");
    }

    @Test
    void theRealRpingTalksToTheBuiltInOne() {
        assertThat(run("app: rping, side: server", program("rping -c -a h1 -v -V -C 2"))
                        .succeeded("client")
                        .lines())
                .contains(SECOND_PING, "server " + SECOND_PING);

        ProgramRig.Result result = run(program("rping -s -v"), "app: rping, side: client, to: h1, count: 2")
                .succeeded("server");
        assertThat(result.output("server")).contains(SECOND_PING);
        assertThat(result.metric("apps.client.verified_bytes")).isEqualTo(128);
        assertThat(result.metric("apps.client.errors")).isZero();
    }

    @Test
    void aBuiltInServerNamesNoServer() {
        assertThatThrownBy(() -> run("app: rping, side: server, to: h0", program("rping -c -a h1")))
                .hasMessageContaining("give neither 'to' nor 'pattern'");
    }

    /** More is sent than a ring holds, so each side must also understand the other's updates. */
    @Test
    void theRealRstreamTalksToTheBuiltInOne() {
        String builtIn = "app: rstream, size: 300000, transfers: 5, ";
        String real = "rstream -S 300000 -C 5";
        for (ProgramRig.Result result : List.of(
                run(builtIn + "side: server", program(real + " -s h1")).succeeded("client"),
                run(program(real), builtIn + "side: client, to: h1").succeeded("server"))) {
            assertThat(result.lines())
                    .filteredOn(line -> line.matches("custom +292k +5 +1 +2.8m.*"))
                    .hasSize(2);
        }
    }

    private static ProgramRig.Result between(String linkLayer, String server, String client) {
        ProgramRig.Result result = ProgramRig.repeatable(scenario(linkLayer, program(server), program(client)))
                .succeeded("server", "client");
        assertThat(result.notSimulated()).isEmpty();
        return result;
    }

    private static ProgramRig.Result run(String server, String client) {
        return ProgramRig.run(scenario("infiniband", server, client));
    }

    private static String program(String command) {
        return "app: program, command: '" + command + "'";
    }

    private static String scenario(String linkLayer, String server, String client) {
        return """
            duration: 5s
            fabric: {topology: "star:3", link_layer: %s}
            apps:
              - {name: server, hosts: h1, start: 50ms, %s}
              - {name: client, hosts: h2, start: 200ms, %s}
            """.formatted(linkLayer, server, client);
    }
}
