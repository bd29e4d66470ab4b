package io.rdmasim.sim.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;

/** Asserts how a call of the API fails. */
public final class Errnos {
    private Errnos() {}

    public static void assertFails(Errno errno, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        RdmaException.class, e -> assertThat(e.errno()).isEqualTo(errno));
    }
}
