package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Sge;
import io.rdmasim.sim.wire.Payload;
import java.util.List;

/** A posted receive. Its keys are checked in the domain of the queue that it was posted to. */
public record RecvWqe(long wrId, List<Sge> buffers, long length, Pd pd) {
    public boolean scatter(int offset, Payload payload) {
        return pd.scatter(buffers, offset, payload);
    }
}
