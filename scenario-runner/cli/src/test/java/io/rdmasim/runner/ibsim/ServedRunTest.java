package io.rdmasim.runner.ibsim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.api.Time;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.SeriesFile;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.local.LocalRun;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

/** A served run to which no program attaches has the results of an ordinary run of the same length. */
class ServedRunTest {
    private static final long STOP_AT = 300 * Time.MILLISECOND;

    /** The server pauses, so a heartbeat still waits when the last fault has the run stopped. */
    private static final String SCENARIO = """
            duration: 1h
            fabric: {topology: 'star:4'}
            apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, heartbeat: 10ms}]
            faults:
              - {at: 100ms, do: pause, hosts: h1}
              - {at: 300ms, do: port-down, hosts: h3}
            """;

    /** Adds a run's observations up to its series. */
    private static final class Recorder implements RunListener {
        final RunSeries series;
        final Runnable stop;

        Recorder(ScenarioFile file, Runnable stop) {
            series = new RunSeries(file.scenario());
            this.stop = stop;
        }

        @Override
        public void observed(Observation observation) {
            series.accept((Event) observation);
            if (observation.time() >= STOP_AT) {
                stop.run();
            }
        }

        @Override
        public void sampled(Samples samples) {
            series.add(samples);
        }

        @Override
        public void reached(long time) {}

        String csv(Tally total, long end) throws IOException {
            series.finish(total, end);
            StringWriter csv = new StringWriter();
            SeriesFile.write(csv, series.table(end));
            return csv.toString();
        }
    }

    @Test
    void aStoppedRunHasTheDigestAndTheSeriesOfItsScenario() throws IOException {
        ScenarioFile file = ScenarioFile.of(new ScenarioText(SCENARIO, null));
        try (Sockets sockets = Sockets.bind(0)) {
            ServedRun run = new ServedRun(file, Detail.notableOnly(), sockets, warning -> {});
            Recorder served = new Recorder(file, run::stop);
            Tally total = run.run(served);

            Recorder repeated = new Recorder(file, () -> {});
            Scenario asRun = run.asRun().scenario();
            Tally expected =
                    LocalRun.run(asRun, Detail.notableOnly(), 1, repeated).tally();

            String csv = served.csv(total, asRun.duration());
            String expectedCsv = repeated.csv(expected, asRun.duration());
            assertThat(expectedCsv).contains("apps.client.ops");
            assertSoftly(softly -> {
                softly.assertThat(total.digest()).isEqualTo(expected.digest());
                softly.assertThat(csv.lines().toList())
                        .isEqualTo(expectedCsv.lines().toList());
            });
        }
    }
}
