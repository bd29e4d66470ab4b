package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.testing.TestFabric;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AppNameTest {
    private static final String ECHOES = """
            duration: 1s
            fabric: {topology: "star:3"}
            apps: [{app: %s, hosts: h1}, {app: %s, hosts: h2, to: h1, start: 1ms}]
            expect: {apps.%1$s.ops: 1}
            """;

    @Test
    void theLetterCaseOfAnAppsKindChangesNothing() {
        RunResult lower = FileRig.result(ECHOES.formatted("server", "client"));
        RunResult upper = FileRig.result(ECHOES.formatted("Server", "CLIENT"));

        assertThat(upper.metrics()).isEqualTo(lower.metrics()).containsEntry("apps.server.ops", 1L);
        assertThat(upper.digest()).isEqualTo(lower.digest());
        assertThat(upper.verdicts()).singleElement().matches(Expectation.Verdict::passed);
    }

    @Test
    void twoAppsThatATestStartsOnOneHostDrawDifferentNumbers() {
        TestFabric fabric = TestFabric.of("fabric: {topology: 'star:2'}");

        assertThat(Stream.generate(() -> fabric.process("h1").random().nextLong())
                        .limit(3))
                .doesNotHaveDuplicates();
    }
}
