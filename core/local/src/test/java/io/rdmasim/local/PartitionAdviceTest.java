package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The warning about partitions that keep an app's hosts apart. */
public class PartitionAdviceTest {
    /** An app whose peers the scenario does not name. */
    public static final class Idle implements App {
        public Idle(AppContext unused) {}

        @Override
        public void start() {}
    }

    private static ScenarioFile read(String partitions, String rest) {
        return ScenarioFile.parse(
                "fabric: {topology: 'star:5'}\nsm: {partitions: [%s]}\n%s".formatted(partitions, rest),
                "3s",
                AppClasses.ofCaller());
    }

    private static List<String> warnings(String partitions, String rest) {
        return read(partitions, rest).warnings();
    }

    @Test
    void ipoibNeedsAFullMemberOfTheDefaultPartition() {
        String rest = "machines: [{ipoib: {mode: connected}}]\napps: [{app: rstream, hosts: h1, to: h2}]";
        assertThat(warnings("{pkey: 16, full: all}", rest))
                .singleElement()
                .asString()
                .contains("apps.0.to", "h1 can never reach h2", "IPoIB", "default partition", "limited members");
        assertThat(warnings("{pkey: 16, full: all}, {pkey: 0x7fff, full: all}", rest))
                .isEmpty();
    }

    /** h1 and h2 share a partition, and so do h3 and h4. The manager, on h0, is a full member of the default one. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            app: write-bw, hosts: 'h1,h3', to: 'h2,h4'                  |
            app: client, hosts: 'h1,h3', to: 'h2,h4', fanout: 1         |
            app: netperf, hosts: h1, to: h0                             |
            app: client, hosts: 'h1,h3', to: 'h2,h4'                    | h1 can never reach h4: both are limited
            app: nvmeof-host, hosts: h1, to: 'h2,h4'                    | h1 can never reach h4: both are limited
            app: write-bw, hosts: 'h[1-3]', pattern: permutation        | both are limited
            app: netperf, hosts: h1, to: h2                             | IPoIB
            app: ud-pingpong, hosts: h1, to: h2                         | use qp.pkey_index: 1
            app: io.rdmasim.local.PartitionAdviceTest$Idle, hosts: 'h1,h2' |
            app: io.rdmasim.local.PartitionAdviceTest$Idle, hosts: 'h1,h3' | h1 can never reach another host
            """)
    void onlyHostsThatAreMeantToTalkCount(String app, String warning) {
        List<String> warnings =
                warnings("{pkey: 1, full: 'h[1-2]'}, {pkey: 2, full: 'h[3-4]'}", "apps: [{name: it, " + app + "}]");
        assertThat(warnings).hasSize(warning == null ? 0 : 1).allMatch(given -> given.contains(warning));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            faults: [{at: 1s, do: sm-restart, for: 1s, set: {partitions: [{pkey: 0x7fff, full: all}]}}] | 0
            faults: [{at: 1s, do: sm-restart, for: 1s, set: {routing: updn}}]                           | 1
            expect: {packets.dropped.bad_pkey: '> 0'}                                                   | 0
            expect: {packets.dropped.bad_pkey: 0}                                                       | 1
            """)
    void partitionsThatAreMendedOrMeantGetNoWarning(String more, int count) {
        assertThat(warnings("{pkey: 1, full: all}", "apps: [{app: netperf, hosts: h1, to: h2}]\n" + more))
                .hasSize(count);
    }

    @Property(tries = 80, seed = "1")
    void thereIsAWarningExactlyIfNoByteArrives(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        String partitions = "{pkey: 0x7fff, full: %s}, {pkey: 1, full: %s, limited: %s}, {pkey: 2, full: %s}"
                .formatted(
                        oneOf(random, "h1", "h4", "h4", "h4"),
                        oneOf(random, "h1", "h2", "h4"),
                        oneOf(random, "all", "h4"),
                        oneOf(random, "all", "h4"));
        String rest = "machines: [%s]\napps: [{name: it, hosts: h1, to: h2, start: 10ms, app: %s}]"
                .formatted(
                        oneOf(random, "", "{ipoib: {}}"),
                        oneOf(
                                random,
                                "write-bw, bytes: 100kB",
                                "write-bw, bytes: 100kB, connect: manual, qp: {pkey_index: " + random.nextInt(3) + "}",
                                "rstream, size: 100, transfers: 1",
                                "netperf, length: 1ms"));
        ScenarioFile file = read(partitions, rest);
        boolean warned = !file.warnings().isEmpty();
        Statistics.label("warned")
                .collect(warned)
                .coverage(covered -> covered.check(true).percentage(share -> share > 25 && share < 75));
        assertThat(Shipped.run(file, event -> {}).count("apps.it.bytes") == 0)
                .as("%s%n%s%n%s", partitions, rest, file.warnings())
                .isEqualTo(warned);
    }

    private static String oneOf(SplittableRandom random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
