package io.rdmasim.formats.binding;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.formats.yaml.Yaml;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.WordOr;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.subnet.PortPolicy;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BinderTest {
    private static final String DOC = "A key.";

    public enum Mode {
        FAST,
        VERY_SLOW
    }

    public record Limits(
            @Key(fallback = "2", min = 1, max = 8, doc = DOC)
            int depth,

            @Key(fallback = "1KiB", unit = Unit.BYTES, doc = DOC)
            long room) {}

    public record Sample(
            @Key(unit = Unit.TIME, doc = DOC) long maxDelay,
            @Key(absent = "none", doc = DOC) Optional<WordOr<Mode, Integer>> speed,
            @Key(doc = DOC) List<Limits> others,
            @Inline Limits limits) {}

    private final Problems problems = new Problems();

    private <T> Optional<T> bind(Class<T> record, String yaml) {
        return new Binder(problems).bind(record, Yaml.parse(yaml, "file"));
    }

    @Test
    void annotationsAloneGiveARecordItsKeysUnitsAndDefaults() {
        assertThat(bind(Sample.class, "{max_delay: 2ms, speed: Very-Slow, depth: 8, others: [{room: 1KB}]}"))
                .contains(new Sample(
                        2 * MILLISECOND,
                        Optional.of(new WordOr<>(Optional.of(Mode.VERY_SLOW), Optional.empty())),
                        List.of(new Limits(2, 1000)),
                        new Limits(8, 1024)));
        assertThat(problems.isEmpty()).isTrue();
    }

    @Test
    void eachMistakeIsReportedOnceWithItsLine() {
        assertThat(bind(Sample.class, "max_dellay: 2\nspeed: warp\nothers:\n- {depth: 9}\n- 3\nroom: lots"))
                .isEmpty();
        assertThat(problems.all().getMessage().lines())
                .containsExactly(
                        "file:1: max_dellay: unknown key; did you mean 'max_delay'?",
                        "file:2: speed: 'warp' is not a number; it may also be 'fast' or 'very_slow'",
                        "file:4: others.0.depth: '9' is not a whole number from 1 to 8",
                        "file:5: others.1: expected keys with values, as in {key: value}",
                        "file:6: room: 'lots' is not a size, such as 64KiB");
    }

    @Test
    void readingStopsAtThirtyErrors() {
        assertThatThrownBy(() -> bind(Sample.class, "max_delay: 0\nothers:\n" + "- {depth: 0}\n".repeat(1000)))
                .satisfies(error -> assertThat(error.getMessage().lines()).hasSize(30));
    }

    @Test
    void theDefaultsThatTheModelHoldsItselfAreThoseOfTheKeys() {
        assertThat(bind(IpoibSettings.class, "")).contains(IpoibSettings.DEFAULT);
        Scenario plain = ScenarioFile.of(new ScenarioText("duration: 1s\nfabric: {topology: 'star:2'}", null))
                .scenario();
        assertThat(plain.managers().get(0).ports()).isEqualTo(PortPolicy.OPENSM_DEFAULTS);
        assertThat(plain.fabric().rateOf(null)).isEqualTo(Fabric.USUAL_RATE);
    }
}
