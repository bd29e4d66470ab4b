package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Time;
import java.util.Collections;
import java.util.NavigableMap;

/**
 * How one host's adapter and drivers behave: as their model does, but for what the scenario overrides.
 *
 * @param rxeSlotOffset where the library takes the first slot of a ring to be; 0 for queues that are not held as bytes
 * @param nvmeConnectDeadline for the whole of a queue's connect; {@link Time#NEVER} or 0 for none
 */
public record Quirks(
        DeviceModel model, NavigableMap<Quirk, Boolean> overrides, int rxeSlotOffset, long nvmeConnectDeadline) {
    public static Quirks of(DeviceModel model) {
        return new Quirks(model, Collections.emptyNavigableMap(), 0, Time.NEVER);
    }

    public boolean has(Quirk quirk) {
        return overrides.getOrDefault(quirk, model == DeviceModel.RXE && quirk.isOfRxe());
    }
}
