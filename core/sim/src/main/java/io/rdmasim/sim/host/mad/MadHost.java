package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;

/** Where management software can run, from one boot to the next loss of power: a host's kernel, or a switch's processor. */
public interface MadHost {
    ManagedNode node();

    /** The one that carries the node's address. */
    Port port();

    MadLayer mads();

    /** Hears of each change of that port's state or LIDs. */
    void onPortChange(Runnable listener);

    void onPowerLoss(Runnable listener);
}
