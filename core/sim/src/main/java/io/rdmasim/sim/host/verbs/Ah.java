package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.sim.host.nic.Path;

/** An address handle. */
final class Ah extends Handle implements AddressHandle {
    final Pd pd;
    final Path path;

    Ah(Pd pd, Path path) {
        super(pd.context, Resource.AH, pd);
        this.pd = pd;
        this.path = path;
    }

    @Override
    public void destroy() {
        free();
    }
}
