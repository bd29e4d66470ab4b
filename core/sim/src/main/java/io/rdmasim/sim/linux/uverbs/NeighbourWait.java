package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.ETIMEDOUT;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.host.verbs.NeighbourLookup;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.LinuxMachine;

/** Puts the calling thread to sleep for the {@link NeighbourLookup} of an address on RoCE. */
final class NeighbourWait {

    /** The route's hop limit, with which Linux replaces the program's. */
    private static final int HOP_LIMIT = 64;

    private boolean asked;
    private boolean finished;
    private boolean answered;

    private NeighbourWait() {}

    /** Returns the attributes that the adapter is given. {@code qpn} is 0 for an address handle. */
    static AhAttributes resolve(UserContext context, Call call, AhAttributes address, int qpn) {
        Adapter adapter = context.device.adapter();
        if (!NeighbourLookup.isRouted(adapter.port(address.port()), address)) {
            return address;
        }

        call.state(NeighbourWait.class, NeighbourWait::new).await(call, adapter, address, qpn);
        return address.withHopLimit(HOP_LIMIT);
    }

    private void await(Call call, Adapter adapter, AhAttributes address, int qpn) {
        if (!asked) {
            asked = true;
            LinuxMachine machine = call.machine();
            NeighbourLookup.await(adapter, address, qpn, outcome -> {
                finished = true;
                answered = outcome;
                machine.changed();
            });
        }
        if (!finished) {
            throw call.waitUntil(() -> finished);
        }
        require(answered, ETIMEDOUT);
    }
}
