package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Time;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import java.util.NavigableMap;
import java.util.OptionalInt;

/** How one host's adapter and drivers behave: as their model does, except where the scenario overrides it. */
public record Quirks(
        @Key(
                name = "device",
                fallback = "hca",
                doc = "The kind of adapter. `rxe` is Soft-RoCE; see [how the two"
                        + " differ](conformance.md#where-hca-departs-from-rxe).")
        DeviceModel model,

        @Key(name = "quirks", doc = "Switches single behaviours on or off; see [quirks](#quirks).")
        QuirkKeys overrides) {

    /** The keys of {@code quirks}. */
    public record QuirkKeys(
            @Inline NavigableMap<Quirk, Boolean> flags,

            @Key(
                    min = LEAST_SLOT_OFFSET,
                    max = 4096,
                    absent = "none",
                    doc = "Send and completion queues are rings of bytes, whose slots begin at 384 for the driver and"
                            + " at this offset for the library.")
            OptionalInt rxeSlotOffset,

            @Key(
                    fallback = "none",
                    unit = Unit.TIME_OR_OFF,
                    doc =
                            "An NVMe-oF queue has this long for address, route and connect together, as before Linux 6.0.")
            long nvmeConnectDeadline) {
        /** Just behind the ring's two indexes. */
        private static final int LEAST_SLOT_OFFSET = 260;
    }

    public boolean has(Quirk quirk) {
        return overrides.flags.getOrDefault(quirk, model == DeviceModel.RXE && quirk.isOfRxe());
    }

    /** Where the library takes the first slot of a ring to be; 0 for queues that are not held as bytes. */
    public int rxeSlotOffset() {
        return overrides.rxeSlotOffset.orElse(0);
    }

    /** The time for the whole of a queue's connect; {@link Time#NEVER} or 0 for no limit. */
    public long nvmeConnectDeadline() {
        return overrides.nvmeConnectDeadline;
    }
}
