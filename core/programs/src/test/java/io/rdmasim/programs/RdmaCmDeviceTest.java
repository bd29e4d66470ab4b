package io.rdmasim.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** /dev/infiniband/rdma_cm, through two C programs that check each answer against Linux's. */
class RdmaCmDeviceTest {
    @TempDir
    static Path folder;

    private static Path library;
    private static Path device;

    @BeforeAll
    static void compile() throws Exception {
        library = ProgramRig.compile("core/programs/src/test/c/rdma-cm.c", folder, "-lrdmacm", "-libverbs");
        device = ProgramRig.compile("core/programs/src/test/c/ucma.c", folder);
    }

    @ParameterizedTest
    @CsvSource({
        "binding,infiniband",
        "binding,roce",
        "handshake,infiniband",
        "handshake,roce",
        "refusals,infiniband",
        "refusals,roce"
    })
    void librdmacmGetsLinuxsAnswers(String subject, String linkLayer) {
        passes(
                "fabric: {topology: 'star:2', link_layer: %s}".formatted(linkLayer),
                library + " " + subject + " 10.0.0.2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void rawCommandsGetLinuxsAnswersAndNonsenseGetsErrnos(String linkLayer) {
        passes("fabric: {topology: 'star:2', link_layer: %s}".formatted(linkLayer), device + " 10.0.0.2");
    }

    @Test
    void eachAdapterHasItsOwnPorts() {
        passes("fabric: {topology: 'rails:machines=2,rails=2'}", library + " adapters 10.0.0.3 10.0.0.4");
    }

    @Test
    void onlyAWildcardListenerOutlivesItsAdapter() {
        passes(
                "fabric: {topology: 'star:2'}\nfaults: [{do: device-remove, hosts: h1, at: 1s, for: 1s}]",
                library + " removal 10.0.0.2");
    }

    private static void passes(String settings, String command) {
        ProgramRig.Result result =
                ProgramRig.run("%s\napps: [{app: program, name: test, hosts: h1, start: 100ms, command: %s}]"
                        .formatted(settings, command));
        assertThat(result.succeeded("test").lines()).containsExactly("ok");
    }
}
