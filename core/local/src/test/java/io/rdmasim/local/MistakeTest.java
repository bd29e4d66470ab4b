package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Explanation.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Mistakes in apps and settings, alone and among random apps and faults. The explainer sees only the events. */
class MistakeTest {
    /** {@code -Dcases=2000} runs the whole series. */
    private static final int CASES = Integer.getInteger("cases", 150);

    private static final int FIRST_SEED = Integer.getInteger("seed", 1);

    @ParameterizedTest
    @EnumSource(Mistake.class)
    void aMistakeIsTheRootOfAllThatFails(Mistake mistake) {
        Explanation explanation = Shipped.explain(mistake.alone());

        assertThat(Shipped.report(explanation)).contains(mistake.words).doesNotContain("unknown:");
        assertThat(explanation.groups())
                .as(() -> Shipped.report(explanation))
                .extracting(group -> group.root().kind())
                .hasSameElementsAs(mistake.roots());
    }

    @Test
    void randomCasesAreBlamedOnWhatWasDoneToThem() {
        List<String> unknown = new ArrayList<>();
        List<String> wrong = new ArrayList<>();
        int healthy = 0;
        int failing = 0;
        for (int seed = FIRST_SEED; seed < FIRST_SEED + CASES; seed++) {
            RandomCase given = new RandomCase(seed);
            Explanation explanation = Shipped.explain(given.yaml);
            healthy += given.isHealthy() ? 1 : 0;
            failing += explanation.failures() > 0 ? 1 : 0;
            Map<Boolean, List<Group>> unexpected = explanation.groups().stream()
                    .filter(group -> !given.mayBlame(group.root()))
                    .collect(Collectors.partitioningBy(
                            group -> group.root().kind().equals("unknown") && !given.isHealthy()));
            note(unknown, given, unexpected.get(true));
            note(wrong, given, unexpected.get(false));
            if (given.mistake != null
                    && given.faults == 0
                    && explanation.groups().stream().noneMatch(group -> given.isMistake(group.root()))) {
                wrong.add(given.yaml + "its mistake is not found\n");
            }
        }
        System.out.printf(
                "%s cases: %s healthy, %s with failures, %s with an unknown root, %s with a wrong one%n",
                CASES, healthy, failing, unknown.size(), wrong.size());

        assertThat(String.join("\n", wrong))
                .as(() -> "unknown:\n" + String.join("\n", unknown))
                .isEmpty();
        assertThat(200 * unknown.size()).as(() -> String.join("\n", unknown)).isLessThan(CASES);
        assertThat(healthy).isGreaterThan(CASES / 20);
        assertThat(failing).isGreaterThan(CASES / 2);
    }

    private static void note(List<String> cases, RandomCase given, List<Group> groups) {
        if (!groups.isEmpty()) {
            cases.add(given.yaml
                    + Shipped.report(new Explanation(groups.stream()
                            .flatMap(group -> group.failures().stream())
                            .toList()))
                    + "\n");
        }
    }
}
