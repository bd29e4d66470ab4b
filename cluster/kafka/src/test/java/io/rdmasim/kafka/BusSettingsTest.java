package io.rdmasim.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BusSettingsTest {
    private static final String SECRET = "S3cretDecoy77";
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule";

    @TempDir
    Path dir;

    @Test
    void settingsOfTheConnectionArePassedOnWithoutAWarning() throws IOException {
        BusSettings settings = read("""
                security.protocol = SASL_SSL\s
                sasl.mechanism=PLAIN
                sasl.jaas.config=%s required \\
                    username="lab" password="my secret";
                request.timeout.ms=60000
                client.rack=a
                acks=all
                rdmasim.replication.factor=3
                """.formatted(PLAIN));
        assertThat(settings.warnings()).isEmpty();
        assertThat(settings.client())
                .containsOnlyKeys(
                        "security.protocol", "sasl.mechanism", "sasl.jaas.config", "request.timeout.ms", "client.rack");
        assertThat(settings.replicas()).contains((short) 3);
    }

    @ParameterizedTest
    @CsvSource({
        "acks, 1",
        "enable.idempotence, false",
        "retries, 0",
        "max.in.flight.requests.per.connection, 9",
        "max.request.size, 1000",
        "delivery.timeout.ms, 10",
        "transactional.id, lab",
        "value.serializer, org.apache.kafka.common.serialization.StringSerializer",
        "interceptor.classes, com.example.Rewriter",
        "group.protocol, consumer",
        "group.id, lab",
        "group.instance.id, lab-1",
        "max.poll.interval.ms, 1",
        "fetch.min.bytes, 100000",
        "bootstrap.servers, 127.0.0.1:1"
    })
    void aSettingThatBearsOnTheRoundsIsIgnoredByName(String key, String value) throws IOException {
        BusSettings settings = read("# shared with other programs\n" + key + "=" + value);
        assertThat(settings.client()).isEmpty();
        assertThat(settings.warnings()).singleElement().asString().contains(":2: " + key + " is ignored");
    }

    @ParameterizedTest
    @CsvSource({
        "security.protocl, security.protocol",
        "sasl.mechanisms, sasl.mechanism",
        "SSL_TRUSTSTORE_LOCATION, ssl.truststore.location",
        "ack, acks",
        "rdmsim.topic.prefix, rdmasim.topic.prefix"
    })
    void aMisspeltKeyGetsASuggestion(String key, String meant) throws IOException {
        assertThat(read(key + "=x").warnings())
                .singleElement()
                .asString()
                .endsWith(":1: unknown key %s; did you mean '%s'?".formatted(key, meant));
    }

    @Test
    void thePropertyOfAPluginIsNamedAndPassedOn() throws IOException {
        BusSettings settings = read("vault.role=" + SECRET);
        assertThat(settings.client()).containsKey("vault.role");
        assertThat(settings.warnings())
                .singleElement()
                .asString()
                .contains("vault.role")
                .doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sasl.jaas.config=" + PLAIN + " required username=lab password=my " + SECRET + ";",
                "sasl.jaas.config=" + PLAIN + " required username=lab password=\"my\"" + SECRET + "\";",
                "sasl.jaas.config=" + PLAIN + " required username=lab password=my;" + SECRET + " x;",
                "sasl.jaas.config=" + PLAIN + " " + SECRET + ";",
                "sasl.jaas.config=" + SECRET + " required;",
                "sasl.jaas.config=" + SECRET,
                "security.protocol=SSL\\\nssl.key.password=" + SECRET,
                "request.timeout.ms=9\\\nssl.key.password=" + SECRET,
                "sasl.login.class=" + SECRET,
                "rdmasim.replication.factor=3\\\nssl.key.password=" + SECRET,
                "config.providers=p\nconfig.providers.p.class=" + SECRET + "\nssl.key.password=${p:x}"
            })
    void aRefusalNamesTheKeyAndQuotesNoneOfItsValue(String text) {
        assertRefusedWithoutTheSecret(() -> read(text), text.substring(0, text.indexOf('=')));
    }

    @Test
    void aSecretFromAProviderIsCheckedToo() throws IOException {
        Path secrets = Files.writeString(dir.resolve("secrets"), "password=my " + SECRET);
        String text = """
                config.providers=file
                config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider
                sasl.jaas.config=%s required username=lab password="${file:%s:password}";
                """.formatted(PLAIN, secrets);
        assertThat(read(text).warnings()).isEmpty();
        assertThat(read(text).client().get("sasl.jaas.config")).contains(SECRET);
        assertRefusedWithoutTheSecret(() -> read(text.replace("\"", "")), "sasl.jaas.config");
    }

    @Test
    void theRestOfABrokenLineIsNotQuotedAsAKey() throws IOException {
        BusSettings settings = read("ssl.keystore.key=-----BEGIN PRIVATE KEY-----\n" + SECRET + "==\n");
        assertThat(settings.client()).containsOnlyKeys("ssl.keystore.key");
        assertThat(settings.warnings())
                .singleElement()
                .asString()
                .contains(":2: ")
                .doesNotContain(SECRET);
    }

    @Test
    void aSecretInPlaceOfAFileOrAnAddressIsNotQuoted() {
        assertRefusedWithoutTheSecret(() -> BusSettings.read("ssl.key.password=" + SECRET), BusSettings.VARIABLE);
        assertRefusedWithoutTheSecret(() -> Bus.checkAddress("lab:" + SECRET + "@127.0.0.1:1"), "--kafka-config");
    }

    private static void assertRefusedWithoutTheSecret(ThrowingCallable call, String name) {
        assertThatThrownBy(call)
                .isInstanceOf(BadInputException.class)
                .hasNoCause()
                .message()
                .contains(name)
                .doesNotContainIgnoringCase(SECRET);
    }

    private BusSettings read(String text) throws IOException {
        return BusSettings.read(
                Files.writeString(dir.resolve("client.properties"), text).toString());
    }
}
