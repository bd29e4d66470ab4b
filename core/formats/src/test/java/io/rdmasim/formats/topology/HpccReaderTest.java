package io.rdmasim.formats.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HpccReaderTest {
    @Test
    void eachLinkHasItsRateAndDelay() {
        Read read = Read.of(
                "3 1 2\n0\n0 1 100Gbps 0.001ms 0\n2 0 25Gbps 500ns 0.01\n0 2 1Gbps 1ms 0\n\nThe first line has the counts.");
        assertThat(read.cables()).containsExactly("sw0:1 h1:1 100Gbps 1us", "h2:1 sw0:2 25Gbps 500ns");
        assertThat(read.assumed()).contains("ignored the links' error rates");
        assertThat(read.file().warnings())
                .singleElement()
                .asString()
                .startsWith("file:5: the links from here on are ignored");
    }

    @Test
    void simAisGpusAreAdaptersAndItsNvSwitchesAreLeftOut() {
        StringBuilder text = new StringBuilder("8 2 2 2 8 H100\n4 5 6 7 \n");
        for (int gpu = 0; gpu < 4; gpu++) {
            text.append("%d %d 2880Gbps 0.000025ms 0\n%1$d %d 400Gbps 0.0005ms 0\n"
                    .formatted(gpu, 4 + gpu / 2, 6 + gpu % 2));
        }
        Read read = Read.joined(text.toString());
        assertThat(read.cables())
                .containsExactly(
                        "server0/mlx5_0:1 sw6:1 400Gbps 500ns",
                        "server0/mlx5_1:1 sw7:1 400Gbps 500ns",
                        "server1/mlx5_0:1 sw6:2 400Gbps 500ns",
                        "server1/mlx5_1:1 sw7:2 400Gbps 500ns");
        assertThat(read.assumed()).contains("left out 2 NVSwitches");
        assertThat(Read.of(text.toString()).hosts()).containsExactly("h0", "h1", "h2", "h3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
3 1 2\\n0\\n0 1 1Gbps 1us 0 | 1: announces 2 links, but the file ends after 1
3 1 1\\n0\\n0 3 1Gbps 1us 0 | 3: there is no node 3
3 2 1\\n0\\n0 1 1Gbps 1us 0 | 3: expected the ids of 2 switches, but found 1
3 1 1\\n0 1\\n0 1 1Gbps 1us 0 | 2: lists more than the 1 switch of line 1
3 1 1\\n0\\n0 1 1Gbps | 3: expected a link
4000000000 1 1\\n0 | 1: 4000000000 nodes are more than
3 1 4000000000\\n0 | 1: announces 4000000000 links
""")
    void anErrorNamesItsLine(String text, String message) {
        Read.assertRefused(text, message);
    }
}
