package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;

/** Checks of a verb's arguments, which fail with EINVAL. */
final class Misuse {
    private Misuse() {}

    static void require(boolean valid, String cause) {
        if (!valid) {
            throw new RdmaException(Errno.EINVAL, cause);
        }
    }

    static int checked(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new RdmaException(
                    Errno.EINVAL, what + " must be from " + least + " to " + most + ", and is " + value);
        }
        return value;
    }
}
