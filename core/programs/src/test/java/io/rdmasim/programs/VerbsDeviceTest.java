package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.programs.ProgramRig.Result;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds /dev/infiniband/uverbsN and its sysfs tree to what libibverbs expects, under both providers. */
class VerbsDeviceTest {
    @TempDir
    static Path folder;

    private static Path verbs;

    @BeforeAll
    static void compile() throws Exception {
        verbs = ProgramRig.compile("core/programs/src/test/c/verbs.c", folder, "-libverbs");
    }

    private static String scenario(String fabric, String provider, String command) {
        return """
                fabric: {%s}
                apps:
                  - {app: program, name: test, hosts: h1, provider: %s, command: %s}
                """.formatted(fabric, provider, command);
    }

    private static List<String> printedBy(String name, String provider, String more) {
        Result result = ProgramRig.run(scenario("topology: 'star:2'", provider, verbs + " " + name) + more)
                .succeeded("test");
        assertThat(result.notSimulated()).isEmpty();
        return result.lines();
    }

    private static String devinfo(String fabric) {
        ProgramRig.need("ibv_devinfo");
        return ProgramRig.repeatable(scenario(fabric, "rxe", "ibv_devinfo -v"))
                .succeeded("test")
                .output()
                .replaceAll("[ \\t]+", " ");
    }

    @Test
    void devinfoShowsAnInfinibandPort() {
        assertThat(devinfo("topology: 'star:2'"))
                .contains(
                        "hca_id: hca0", "max_qp_wr: 32768", "max_srq_sge: 31", "phys_port_cnt: 1", "MEM_WINDOW_TYPE_2B")
                .contains(
                        "state: PORT_ACTIVE (4)",
                        "link_layer: InfiniBand",
                        "active_width: 4X",
                        "phys_state: LINK_UP (5)")
                .containsPattern("port_lid: [1-9]")
                .contains("GID[ 0]: fe80:0000:0000:0000:");
    }

    @Test
    void devinfoShowsEveryAdapterAndItsGidTypesOnRoce() {
        assertThat(devinfo("topology: 'rails:machines=2,rails=2', link_layer: roce"))
                .contains("hca_id: mlx5_0", "hca_id: mlx5_1", "link_layer: Ethernet")
                .containsPattern("GID\\[ 2]: 0000:0000:0000:0000:0000:ffff:0a00:00.., RoCE v1")
                .containsPattern("GID\\[ 3]: ::ffff:10.0.0.\\d+, RoCE v2");
    }

    @Test
    void asyncwatchSeesThePortGoAndReturn() {
        ProgramRig.need("ibv_asyncwatch");
        Result result = ProgramRig.run(scenario("topology: 'star:2', link_layer: roce", "rxe", "ibv_asyncwatch")
                + "faults: [{at: 1s, do: port-down, hosts: h1, for: 1s}]");
        assertThat(result.output())
                .containsSubsequence("IBV_EVENT_PORT_ERR (10), port 1", "IBV_EVENT_PORT_ACTIVE (9), port 1");
    }

    @Test
    void sysfsFollowsThePort() {
        String script = "p=/sys/class/infiniband/hca0/ports/1; cat $p/state $p/gid_attrs/ndevs/3; sleep 2;"
                + " cat $p/state $p/counters/link_downed";
        Result result =
                ProgramRig.run(scenario("topology: 'star:2', link_layer: roce", "rxe", "[sh, -c, '" + script + "']")
                        + "faults: [{at: 1s, do: port-down, hosts: h1}]");
        assertThat(result.lines()).containsExactly("4: ACTIVE", "eth0", "1: DOWN", "1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rxe", "hfi1"})
    void inlineDataNeedsNoKeyAndARegionAnswersToItsIova(String provider) {
        assertThat(printedBy("memory", provider, ""))
                .containsExactly(
                        "inline, 7 bytes, immediate 01020304, level 3",
                        "success: by iova",
                        "remote access error",
                        "with a hole: Bad address",
                        "read-only: Bad address");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rxe", "hfi1"})
    void queuesAreExactlyAsDeepAsTheModels(String provider) {
        assertThat(printedBy("depths", provider, ""))
                .containsExactly(
                        "5 receives: Cannot allocate memory",
                        "5 unsignalled sends: Cannot allocate memory",
                        "the CQ: Device or resource busy",
                        "shrinking: Invalid argument",
                        "0/5 1/5 2/5 3/5 4/5 5/5 in 500 entries");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rxe", "hfi1"})
    void eventsArriveAndGoWithTheirObjects(String provider) {
        assertThat(printedBy("events", provider, ""))
                .containsExactly(
                        "unsolicited 0", "solicited 1", "SRQ limit reached", "last WQE reached", "after destroying 0");
    }

    @Test
    void closingTheDeviceReleasesItsQueuePairs() {
        assertThat(printedBy("closing", "rxe", "")).containsExactly("success", "transport retry counter exceeded");
    }

    @Test
    void aWindowTakesTheProgramsKeyAndAnUnknownOpcodeCompletesWithAnError() {
        assertThat(printedBy("windows", "rxe", ""))
                .containsExactly("success: inside", "remote access error", "local QP operation error");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rxe", "hfi1"})
    void aRemovedDeviceGivesItsEventAndThenEio(String provider) {
        assertThat(printedBy("removal", provider, "faults: [{at: 1s, do: device-remove, hosts: h1, for: 1s}]"))
                .containsExactly(
                        "local catastrophic error",
                        "posting: Input/output error",
                        "destroying: Input/output error",
                        "waiting: Input/output error",
                        "0 devices, opened 0",
                        "1 devices, opened 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rxe", "hfi1"})
    void senselessCommandsGetAnErrno(String provider) {
        assertThat(printedBy("noise", provider, "")).containsExactly("accepted some 1, refused some 1");
    }
}
