package io.rdmasim.testing;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppSetting;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.RdmaException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** As a user would write them: with nothing but the public packages. */
public class TestFabricTest {
    private static final String STAR = "fabric: {topology: 'star:3'}\n";

    /** Prints its settings. */
    public static final class Greeter implements App {
        public enum Tone {
            PLAIN,
            VERY_WARM
        }

        public record Settings(
                List<String> to,

                @AppSetting(fallback = "1ms", unit = AppSetting.Unit.TIME)
                long maxDelay,

                @AppSetting(fallback = "1KiB", unit = AppSetting.Unit.BYTES)
                long size,

                @AppSetting(fallback = "3") int times,
                @AppSetting(fallback = "0.5") double share,
                @AppSetting(fallback = "no") boolean loud,
                @AppSetting(fallback = "plain") Tone tone,
                @AppSetting(fallback = "hello") String text) {
            public Settings {
                if (times < 0) {
                    throw new IllegalArgumentException("times cannot be negative");
                }
            }
        }

        private final AppContext process;
        private final Settings settings;

        public Greeter(AppContext process, Settings settings) {
            this.process = process;
            this.settings = settings;
        }

        @Override
        public void start() {
            process.print(settings.toString());
        }
    }

    private static TestFabric greeting(String settings) {
        return TestFabric.of(
                STAR + "apps: [{app: " + Greeter.class.getCanonicalName() + ", hosts: h1, " + settings + "}]");
    }

    private static TestFabric at5ms(Consumer<AppContext> callback) {
        TestFabric fabric = TestFabric.of(STAR + "machines: [{costs: {wake_up: 0, callback: 0}}]");
        fabric.start(
                "h2",
                process ->
                        () -> process.newTimer(() -> callback.accept(process)).arm(5 * MILLISECOND));
        return fabric;
    }

    @Test
    void aScenarioNamesAnAppByItsClassAndFillsItsSettings() {
        TestFabric fabric = greeting("to: 'h[0,2]', max_delay: 2us, loud: true, tone: very-warm");
        fabric.run(MILLISECOND);
        assertThat(fabric.output("h1"))
                .containsExactly(
                        "Settings[to=[h0, h2], maxDelay=2000000, size=1024, times=3, share=0.5, loud=true, tone=VERY_WARM, text=hello]");
        assertThat(fabric.metric("apps.Greeter.errors")).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            times: 1                 | 'to' is missing
            to: h7                   | apps.0.to: there is no host or group 'h7'
            to: h0, max_dealy: 1s    | did you mean 'max_delay'?
            to: h0, max_delay: soon  | apps.0.max_delay:
            to: h0, times: -1        | apps.0: times cannot be negative
            """)
    void aWrongSettingNamesItsPlace(String settings, String cause) {
        assertThatThrownBy(() -> greeting(settings))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("scenario:2: ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "com.example.Missing, there is no class",
        "java.lang.String, implements io.rdmasim.api.App",
        "io.rdmasim.sim.apps.Rping, needs one public constructor"
    })
    void soDoesAClassThatIsNoApp(String name, String cause) {
        assertThatThrownBy(() -> TestFabric.of(STAR + "apps: [{app: " + name + ", hosts: h1}]"))
                .hasMessageContainingAll("scenario:2: apps.0.app", cause);
    }

    @Test
    void anExceptionEndsTheRunWithItsHostTimeAndCause() {
        assertThatThrownBy(() -> at5ms(process -> process.device().createCq(0)).run(SECOND))
                .isInstanceOf(AssertionError.class)
                .hasCauseInstanceOf(RdmaException.class)
                .hasMessageContainingAll("on h2 at 0.005000000 s", "EINVAL", "TestFabricTest.java");
    }

    @Test
    void soDoesPollingInALoop() {
        assertThatThrownBy(() -> at5ms(process -> {
                            CompletionQueue cq = process.device().createCq(1);
                            while (cq.poll() == null) {
                                Thread.onSpinWait();
                            }
                        })
                        .run(SECOND))
                .hasMessageContainingAll(
                        "on h2 at 0.005000000 s", "an endless loop: an empty completion queue was polled");
    }

    @Test
    void soDoCallbacksThatLetNoTimePass() {
        assertThatThrownBy(() -> at5ms(TestFabricTest::again).run(SECOND))
                .hasMessageContainingAll("on h2 at 0.005000000 s", "an endless loop");
    }

    private static void again(AppContext process) {
        process.busy(0, () -> again(process));
    }

    @Test
    void aRestartMakesANewInstanceAndFaultsCountFromNow() {
        TestFabric fabric = TestFabric.of(STAR);
        Supplier<App> app = fabric.start("h1", process -> () -> process.print("up at " + process.now() / SECOND));
        App first = app.get();
        fabric.run(10 * SECOND);
        fabric.inject("{at: 1s, do: crash, hosts: h1, for: 2s}");
        assertThat(fabric.runUntil(() -> app.get() != first, 2 * SECOND)).isFalse();
        assertThat(fabric.runUntil(() -> app.get() != first, 2 * SECOND)).isTrue();
        assertThat(fabric.output("h1")).containsExactly("up at 0", "up at 13");
    }

    @Test
    void lookingChangesNothing() {
        String storm = STAR + "apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, start: 1ms}]";
        TestFabric watched = TestFabric.of(storm);
        TestFabric alone = TestFabric.of(storm);
        assertThat(watched.runUntil(() -> watched.metric("connections.up") == 1, SECOND))
                .isTrue();
        watched.run(SECOND - watched.now());
        alone.run(SECOND);
        assertThat(watched.digest()).isEqualTo(alone.digest());
        assertThat(watched.metric("connections.never_lost")).isEqualTo(1);
        assertThat(watched.trace("h2", "icm_*"))
                .first()
                .asString()
                .matches("icm_send_req: local_id=\\d+ remote_id=0 state=IDLE lap_state=LAP_UNINIT");
        assertThatThrownBy(() -> watched.metric("connections.pu"))
                .hasMessageContaining("did you mean 'connections.up'?");
    }
}
