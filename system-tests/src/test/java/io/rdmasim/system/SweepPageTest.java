package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page of {@code sweep --report}, in a browser. */
@Tag("slow")
class SweepPageTest {
    @TempDir
    Path dir;

    @Test
    void itDrawsEachVariantAndKeepsTheUsersTextAsText() throws Exception {
        Path scenario = Files.writeString(dir.resolve("<img src=x>.yaml"), """
                duration: 2s
                fabric: {topology: 'star:3'}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]
                faults: [{at: 100ms, do: restart, hosts: h1, for: 100ms}]
                expect: {connections.up: 1}
                """);
        Path page = dir.resolve("sweep.html");
        Product.rdmasim(
                        "sweep",
                        scenario,
                        "--seeds",
                        "1-2",
                        "--vary",
                        "apps.client.reconnect.delay=500ms,5s",
                        "--report",
                        page)
                .expect(1);

        try (Browser browser = new Browser(dir)) {
            browser.open(page.toUri().toString());
            assertThat(browser.text("header")).contains("<img src=x>.yaml", "2 of 4 runs failed");
            assertThat(browser.text("#comparison"))
                    .containsPattern("500ms\\s+2/2\\s+1\\s")
                    .containsPattern("5s\\s+0/2\\s+0\\s");
            assertThat(browser.text("#spreads > :first-child")).contains("connections.up", "delay=500ms", "delay=5s");
            assertThat(browser.count("#spreads > :first-child .seed")).isEqualTo(2);
            assertThat(browser.count("#spreads > :first-child .seed.broken")).isOne();
            assertThat(browser.text("#sweep-failures")).contains("--seed 2 --set apps.client.reconnect.delay=5s");

            browser.click("#more-metrics option:last-child");
            assertThat(browser.text("#spreads > :first-child h2")).isEqualTo("wc.SUCCESS");
            assertThat(browser.errors()).isEmpty();
            assertThat(browser.resources()).isEmpty();
        }
    }
}
