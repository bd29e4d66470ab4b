package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.Explanation;
import io.rdmasim.analysis.explain.Remedy;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.ulp.collective.CollectiveOp;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What faults do to a collective job, and how {@code explain} tells of it. */
class CollectiveFaultsTest {
    private static final String FLAP = "{at: 1500ms, do: port-down, hosts: h1/mlx5_1, for: 3s}";
    private static final String LINK_DOWN =
            "the link from (h1/mlx5_1:1 to leaf1:2|leaf1:2 to h1/mlx5_1:1) was down from 1.500 s";
    /** The rank on the link, or the one that sends to it. */
    private static final String FIRST = "(?s).*rank (3 \\(h1|1 \\(h0)/mlx5_1\\) (had )?stalled first, at 2\\.00.*";

    /** A run's metrics and its explanation. */
    private record Explained(RunResult result, Explanation explanation) {
        static Explained of(ScenarioFile file) {
            Explainer explainer = new Explainer(file.scenario().topology());
            return new Explained(Shipped.run(file, explainer), explainer.explain(node -> true));
        }

        long count(String metric) {
            return result.count("apps.job." + metric);
        }

        double longestStep() {
            return result.metrics().get("apps.job.step.max_s").doubleValue();
        }

        /** The first chain of the short report, which must have the first fault as its only root. */
        String firstChain() {
            assertThat(explanation.groups())
                    .as(Shipped.report(explanation))
                    .extracting(group -> group.root().fault())
                    .containsExactly(0);
            return explanation
                    .groups()
                    .get(0)
                    .examples()
                    .get(0)
                    .cause()
                    .chain()
                    .map(cause -> cause.words().get())
                    .collect(Collectors.joining("\n"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void ncclsTimeoutRidesOutAFlapInOneRetry(String linkLayer) {
        Explained run = run(linkLayer, "", FLAP);

        assertThat(run.count("steps")).isEqualTo(5);
        assertThat(run.count("errors")).isZero();
        assertThat(run.longestStep()).isCloseTo(4.096e-6 * (1 << 20), within(0.01));
        assertThat(run.firstChain())
                .contains("step 3 of the job 'job' stalled all its 6 ranks for 4.")
                .containsPattern(LINK_DOWN)
                .matches(FIRST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void aShortTimeoutAbortsTheJobOnEveryMachine(String linkLayer) {
        Explained run = run(linkLayer, ", qp: {timeout: 14}", FLAP);

        assertThat(run.count("steps")).isEqualTo(2);
        assertThat(run.count("errors")).isEqualTo(3);
        assertThat(run.count("unfinished")).isZero();
        assertThat(run.firstChain())
                .contains("was aborted in step 3", "RETRY_EXC_ERR")
                .containsPattern(LINK_DOWN)
                .matches(FIRST);
        assertThat(run.explanation.groups().get(0).remedies()).containsExactly(Remedy.OUTLAST_OUTAGE.text(18));
    }

    @Test
    void aStallOfMillisecondsInTheMiddleOfAStepIsFoundToo() {
        String yaml = CollectiveTest.job(
                        "'rails:machines=3,rails=2', link_training: 5ms", "size: 4MiB, steps: 4, qp: {timeout: 12}")
                + "faults: [{at: 1200us, do: port-down, hosts: h1/mlx5_1, for: 5ms}]";

        assertThat(Explained.of(Shipped.parse(yaml)).firstChain())
                .contains("stalled all its 6 ranks for 16.", "stalled first");
    }

    @Test
    void ncclsRetriesGiveUpAfter34Seconds() {
        assertThat(run("infiniband", "", "{at: 1500ms, do: port-down, hosts: h1/mlx5_1}")
                        .firstChain())
                .contains("sent 8 times in 34.4 s");
    }

    @Test
    void aJobThatStillHangsAtTheEndIsTracedToTheLink() {
        Explained run = run("infiniband", ", qp: {timeout: 0}", FLAP);

        assertThat(run.count("unfinished")).isEqualTo(3);
        assertThat(run.firstChain())
                .contains("had not finished its work")
                .containsPattern(LINK_DOWN)
                .matches(FIRST);
    }

    @Test
    void oneFrozenMachineStallsAllOthersInTheSameStep() {
        FileRig rig = new FileRig(scenario("infiniband", "", "{at: 1500ms, do: pause, hosts: h1, for: 3s}"));
        rig.finish();

        assertThat(rig.events().filter(event -> event instanceof EvidenceEvent.StepDone done && done.step() == 3))
                .extracting(done -> done.time() / MILLISECOND)
                .containsExactly(4500L, 4500L, 4500L);
        assertThat(rig.count("rc.rnr_naks")).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            infiniband | abort     | 5 | do: switch-down, switches: leaf1, for: 20s | stalled first
            roce       | abort     | 5 | do: switch-down, switches: leaf1, for: 20s | stalled first
            infiniband | abort     | 2 | do: switch-down, switches: leaf1, for: 60s | was aborted in step 3
            infiniband | reconnect | 5 | do: switch-down, switches: leaf1, for: 60s | began to reconnect in step 3
            roce       | reconnect | 5 | do: switch-down, switches: leaf1, for: 60s | began to reconnect in step 3
            roce       | reconnect | 2 | do: switch-down, switches: leaf1           | had not all connected again
            infiniband | abort     | 2 | do: restart, hosts: h2, for: 3s            | its process on h2 had gone
            infiniband | abort     | 2 | do: restart, hosts: h0, for: 3s            | its process on h0 had gone
            roce       | reconnect | 5 | do: restart, hosts: h2, for: 3s            | its process on h2 had gone
            roce       | reconnect | 5 | do: crash, hosts: h0, for: 50s             | by fault 0 (crash)
            roce       | reconnect | 2 | do: crash, hosts: h1                       | cannot go on without all its ranks
            infiniband | reconnect | 5 | do: device-remove, hosts: h2/mlx5_1, for: 3s | rank 5 (h2/mlx5_1) lost its adapter
            """)
    void aFaultIsTheOnlyRootOfWhatFollows(String linkLayer, String onError, long steps, String fault, String words) {
        Explained run = run(linkLayer, ", on_error: " + onError, "{at: 1500ms, " + fault + "}");

        assertThat(run.count("steps")).isEqualTo(steps);
        assertThat(run.count("corrupt")).isZero();
        assertThat(run.firstChain()).contains(words);
    }

    @ParameterizedTest
    @ValueSource(strings = {"h0", "h2"})
    void aMachineThatRestartsAfterTheJobDoesNotWaitForIt(String host) {
        Explained run = run("infiniband", "", "{at: 10s, do: restart, hosts: " + host + ", for: 1s}");

        assertThat(run.count("ops")).isEqualTo(15);
        assertThat(run.explanation.groups()).isEmpty();
    }

    @Test
    void aJobThatIsTooLongForTheRunNeedsALongerOne() {
        assertThat(Shipped.report(Shipped.explain(scenario("infiniband", "", ""), "duration=2500ms")))
                .contains("the run ended first", "remedy: raise duration");
    }

    /** Most of these faults strike while the job connects or is inside a step. All of them end. */
    @Property(tries = 40, seed = "1", shrinking = ShrinkingMode.OFF)
    void aJobThatReconnectsFinishesWhateverBefallsIt(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<String> kinds = List.of(
                "crash", "restart", "pause", "port-down", "device-remove", "loss, rate: 0.2", "duplicate, rate: 0.2");
        String faults = IntStream.range(0, random.nextInt(1, 4))
                .mapToObj(unused -> "{at: %sus, for: %sms, hosts: h%s, do: %s}"
                        .formatted(
                                random.nextInt(2) * 1_000_000 + random.nextInt(1, 2500),
                                List.of(1, 300, 2000).get(random.nextInt(3)),
                                random.nextInt(3),
                                kinds.get(random.nextInt(kinds.size()))))
                .collect(Collectors.joining(", "));
        String yaml = CollectiveTest.job(
                        "'rails:machines=3,rails=2', link_training: 10ms, link_layer: "
                                + (random.nextBoolean() ? "roce" : "infiniband"),
                        "size: 256KiB, steps: 20, on_error: reconnect, qp: {timeout: 14}, op: "
                                + List.of(CollectiveOp.values()).get(random.nextInt(3)))
                + "faults: [" + faults + "]";
        ScenarioFile file = Shipped.parse(yaml);
        Explained run = Explained.of(file);

        assertThat(List.of(run.count("steps"), run.count("corrupt"), run.count("unfinished")))
                .as(yaml)
                .containsExactly(20L, 0L, 0L);
        assertThat(run.result.invariants()).as(yaml).allMatch(check -> check.violations() == 0);
        assertThat(run.explanation.groups())
                .as(() -> yaml + "\n" + Shipped.report(run.explanation))
                .allMatch(group -> group.root().fault() >= 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"training-flap", "training-flap-roce"})
    void theShippedJobOf128RanksDiesOfAShortTimeout(String name) {
        assertThat(Explained.of(Shipped.load(name, "apps.train.qp.timeout=16")).firstChain())
                .containsPattern("rank (43 \\(h5|35 \\(h4)/mlx5_3\\) had stalled first")
                .containsPattern("the link from (h5/mlx5_3:1 to leaf3:6|leaf3:6 to h5/mlx5_3:1) was down");
    }

    @Test
    void threadsChangeNothing() {
        ScenarioFile file = Shipped.parse(scenario(
                "roce",
                ", on_error: reconnect, qp: {timeout: 14}",
                FLAP + ", {at: 7s, do: crash, hosts: h0, for: 1s}"));
        RunResult alone = Shipped.run(file, event -> {});

        Outcome outcome = LocalRun.run(file.scenario(), Detail.notableOnly(), 3, RunListener.of(event -> {}));
        RunResult threaded = RunResult.of(file.scenario(), file.expectations(), outcome.tally());

        assertThat(threaded.digest()).isEqualTo(alone.digest());
        assertThat(threaded.metrics()).isEqualTo(alone.metrics()).containsEntry("apps.job.steps", 5L);
    }

    private static Explained run(String linkLayer, String keys, String faults) {
        return Explained.of(Shipped.parse(scenario(linkLayer, keys, faults)));
    }

    /** Five steps, a second apart, on six ranks. */
    private static String scenario(String linkLayer, String keys, String faults) {
        return CollectiveTest.job(
                        "'rails:machines=3,rails=2', link_layer: " + linkLayer,
                        "size: 64KiB, steps: 5, compute: 1s" + keys)
                + "faults: [" + faults + "]";
    }
}
