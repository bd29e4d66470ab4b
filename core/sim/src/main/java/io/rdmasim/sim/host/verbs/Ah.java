package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.sim.host.nic.Path;

/** An address handle. */
final class Ah extends Handle implements AddressHandle {
    final Pd pd;
    final Path path;
    final int gidIndex;

    Ah(Pd pd, Path path, int gidIndex) {
        super(pd.context, Resource.AH, pd);
        this.pd = pd;
        this.path = path;
        this.gidIndex = gidIndex;
        context.referToGid(this, 1);
    }

    @Override
    public void destroy() {
        free();
        context.referToGid(this, -1);
    }
}
