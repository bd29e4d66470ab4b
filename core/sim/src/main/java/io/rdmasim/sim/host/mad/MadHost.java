package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;

/** A place where management software runs until the next loss of power: a host's kernel or a switch's processor. */
public interface MadHost {
    ManagedNode node();

    /** Returns the port that has the node's address. */
    Port port();

    MadLayer mads();

    /** Adds a listener for changes to the state or the LIDs of {@code port()}. */
    void onPortChange(Runnable listener);

    void onPowerLoss(Runnable listener);
}
