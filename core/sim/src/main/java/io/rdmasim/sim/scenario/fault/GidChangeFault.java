package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.util.OptionalLong;

/** Takes the IP addresses off adapters and gives them back, as a network manager does when a link flaps. */
public record GidChangeFault(
        @Inline Targets.Adapters targets,

        @Key(name = "for", fallback = "0s", unit = Key.Unit.TIME, doc = "How long the addresses are away.")
        long away)
        implements FaultKind {

    @Override
    public String description() {
        return "On RoCE, the adapters lose their IP addresses and get them back, so that [their GIDs move](adapters.md#gids-that-move) to other indices.";
    }

    @Override
    public FaultEffect effect() {
        return FaultEffect.GID_CHANGE;
    }

    @Override
    public Reach reach() {
        return Reach.NODE;
    }

    @Override
    public boolean needsRoce() {
        return true;
    }

    @Override
    public Lasting lasting() {
        return new Lasting(OptionalLong.of(away));
    }

    @Override
    public void begin(FaultSite site) {
        site.adapter().running().ifPresent(IbDevice::removeAddresses);
    }

    @Override
    public void end(FaultSite site) {
        site.adapter().running().ifPresent(IbDevice::restoreAddresses);
    }
}
