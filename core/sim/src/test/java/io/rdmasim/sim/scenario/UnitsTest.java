package io.rdmasim.sim.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({
        "0,0",
        "500ms,500000000000",
        "0.5 s,500000000000",
        "250\u00b5s,250000000",
        "2min,120000000000000",
        "1e3ns,1000000",
        "1_000PS,1000"
    })
    void times(String text, long picoseconds) {
        assertThat(Units.time(text)).isEqualTo(picoseconds);
        assertThat(Units.time(Units.formatTime(picoseconds))).isEqualTo(picoseconds);
    }

    @ParameterizedTest
    @CsvSource({"4096,4096", "2MB,2000000", "4KiB,4096", "1.5 GiB,1610612736", "64k,64000"})
    void sizes(String text, long bytes) {
        assertThat(Units.bytes(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "100Gbps,100000000000,4xEDR",
        "100G,100000000000,4xEDR",
        "200 Gb/s,200000000000,4xHDR",
        "4xQDR,32000000000,4xQDR"
    })
    void rates(String text, long bitsPerSecond, String reported) {
        assertThat(Units.rate(text).bitsPerSecond()).isEqualTo(bitsPerSecond);
        assertThat(Units.rate(text)).hasToString(reported);
    }
}
