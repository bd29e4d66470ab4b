package io.rdmasim.sim.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "::",
                "::1",
                "fd00::",
                "fe80::ff:fe00:1",
                "1:0:2:3:4:5:6:7",
                "1::2:0:0:3:4",
                "1:0:0:2::3",
                "::ffff:10.0.0.255"
            })
    void anAddressIsWrittenAsItIsRead(String text) {
        assertThat(Addresses.parse(text.replace("::ffff:", ""))).hasToString(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "h1",
                "10.0.0",
                "10.0.0.256",
                "1::2::3",
                "1:2:3:4:5:6:7:8:9",
                "12345::",
                "1:2:3:4:5:6:7:8:",
                ":1::2"
            })
    void otherTextIsNone(String text) {
        assertThat(Addresses.parse(text)).isNull();
    }
}
