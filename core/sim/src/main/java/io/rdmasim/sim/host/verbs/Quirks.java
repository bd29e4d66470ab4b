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
                    min = 1,
                    max = 31,
                    absent = "none",
                    doc =
                            "A queue pair whose `timeout` is below this value, but not 0, [waits as if it had this one](adapters.md#retransmission-timers).")
            OptionalInt minAckTimeout,

            @Key(
                    min = LEAST_SLOT_OFFSET,
                    max = 4096,
                    absent = "none",
                    doc = "The library takes the first slot of a send or completion ring to be at this byte, while"
                            + " the driver takes it to be at 384. Any other value than 384 makes them [misread each"
                            + " other](incidents.md#soft-roce-completion-for-unknown-wr_id-0).")
            OptionalInt rxeSlotOffset,

            @Key(
                    fallback = "none",
                    unit = Unit.TIME_OR_OFF,
                    doc = "How long an NVMe-oF queue may take to resolve its address, resolve its route and"
                            + " connect. Linux had such a deadline before 6.0.")
            long nvmeConnectDeadline) {
        /** The lowest slot offset that does not overlap the ring's producer and consumer indexes. */
        private static final int LEAST_SLOT_OFFSET = 260;
    }

    public boolean has(Quirk quirk) {
        return overrides.flags.getOrDefault(quirk, model == DeviceModel.RXE && quirk.isOfRxe());
    }

    /** Returns the offset at which the library expects a ring's first slot, or 0 if queues are not held as bytes. */
    public int rxeSlotOffset() {
        return overrides.rxeSlotOffset.orElse(0);
    }

    /** Returns the time allowed for the whole of an NVMe-oF queue's connect. {@link Time#NEVER} or 0 means no limit. */
    public long nvmeConnectDeadline() {
        return overrides.nvmeConnectDeadline;
    }
}
