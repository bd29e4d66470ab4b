package io.rdmasim.sim.host.sa;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.mad.MadAddress;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.wire.Gid;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.PathRecord;

/** Asks the subnet administrator for paths, as ib_sa does. */
public final class PathClient {
    /** Linux 6.1 spends the caller's timeout on this many resends. */
    private static final int RETRIES = 10;

    /** Takes the outcome of a query. */
    public interface Listener {
        void pathFound(PathRecord path);

        void pathFailed(Errno error);
    }

    private final MadLayer mads;

    public PathClient(MadLayer mads) {
        this.mads = mads;
    }

    /** Returns a handle for {@link #cancel}. */
    public long query(Port from, Gid to, long serviceId, long timeout, Listener listener) {
        if (from.smLid() == Lid.NONE) {
            throw new RdmaException(Errno.EAGAIN, "the port knows no subnet manager yet");
        }
        long id = mads.newTransactionId();
        Mad query = PathRecord.query(id, serviceId, Gid.of(from.guid()), to);
        long interval = Math.max(MILLISECOND, timeout / RETRIES);
        mads.request(query, new MadAddress(from.number(), from.smLid()), interval, RETRIES, response -> {
            if (response == null) {
                listener.pathFailed(Errno.ETIMEDOUT);
            } else if (response.status() != Mad.STATUS_OK) {
                listener.pathFailed(Errno.EINVAL);
            } else {
                listener.pathFound(PathRecord.decode(response));
            }
        });
        return id;
    }

    public void cancel(long query) {
        mads.cancel(query);
    }
}
