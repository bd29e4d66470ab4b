package io.rdmasim.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "'',     127.0.0.1:8080,    ,               ,                        200",
        "'',     localhost:8080,    Origin,         http://localhost:8080,   200",
        "'',     '[::1]:8080',      ,               ,                        200",
        "'',     runner:8080,       ,               ,                        200",
        "'',     127.0.0.1:8080,    Origin,         http://127.0.0.1:9000,   403",
        "'',     127.0.0.1:8080,    Origin,         null,                    403",
        "'',     127.0.0.1:8080,    Sec-Fetch-Site, cross-site,              403",
        "'',     rebound.test:8080, Origin,         http://rebound.test:8080, 403",
        "secret, lab.test,          ,               ,                        401",
        "secret, lab.test,          Authorization,  Bearer secre,            401",
        "secret, lab.test,          Authorization,  Bearer secret,           200"
    })
    void aRequestIsAdmittedOrTurnedAway(String token, String authority, String header, String value, int status) {
        assertThat(new AccessPolicy(token, List.of("runner"))
                        .check(name -> name.equals(header) ? value : null, authority, true)
                        .map(AccessPolicy.Refusal::status)
                        .orElse(200))
                .isEqualTo(status);
    }
}
