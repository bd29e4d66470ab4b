package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.DeviceAttributes;
import java.util.Locale;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The kinds of adapter. Both run on one transport engine. */
public enum DeviceModel {
    /** Follows the specification, with limits in the range of a current adapter's. */
    HCA,
    /** Soft-RoCE as Linux 6.1 has it. */
    RXE;

    /** The local CA ACK delay of both models, as an exponent: about 134 ms. */
    public static final int ACK_DELAY = 15;

    /** Returns the model's attributes and limits. {@code name} is null unless the topology names the adapter. */
    DeviceAttributes attributes(@Nullable String name, long guid, int ports, OptionalInt maxQp) {
        boolean rxe = this == RXE;
        return new DeviceAttributes(
                name != null ? name : rxe ? "rxe0" : "hca0",
                guid,
                ports,
                maxQp.orElse(rxe ? 1_048_560 : 1 << 18),
                /* maxQpWr= */ rxe ? 1 << 20 : 1 << 15,
                /* maxSge= */ rxe ? 32 : 30,
                /* maxInlineData= */ 512,
                /* maxCq= */ rxe ? 1 << 20 : 1 << 24,
                /* maxCqe= */ rxe ? 32_767 : (1 << 22) - 1,
                /* maxMr= */ rxe ? 524_287 : 1 << 22,
                /* maxMw= */ rxe ? 524_287 : 1 << 22,
                /* maxPd= */ rxe ? 1 << 20 : 1 << 23,
                /* maxAh= */ rxe ? 32_767 : Integer.MAX_VALUE,
                /* maxRdAtomic= */ rxe ? 128 : 16,
                /* maxSrq= */ rxe ? 917_503 : 1 << 23,
                /* maxSrqWr= */ rxe ? 1 << 20 : 32_767,
                /* maxSrqSge= */ rxe ? 27 : 31,
                /* maxMcastGroups= */ rxe ? 8192 : 1 << 21,
                /* maxMcastQpAttach= */ rxe ? 56 : 240,
                ACK_DELAY);
    }

    public int maxMessageBytes() {
        return this == RXE ? 1 << 23 : 1 << 30;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
