package io.rdmasim.sim.host.sa;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.mad.MadLayer;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Mad;
import java.util.function.Consumer;

/** Asks the subnet administrator, as ib_sa does. */
public final class SaQuery {
    /** How often a query is resent. As in Linux 6.1, the interval is the caller's timeout divided by this. */
    private static final int RETRIES = 10;

    private SaQuery() {}

    /**
     * Sends a query, which {@link MadLayer#cancel} can cancel. Fails with EAGAIN if the port knows no subnet manager.
     */
    public static void send(
            MadLayer mads, Port from, Mad query, long timeout, Consumer<Mad> answered, Consumer<Errno> failed) {
        if (from.smLid() == Lid.NONE) {
            throw new RdmaException(Errno.EAGAIN, "the port knows no subnet manager yet");
        }
        mads.request(
                query,
                new Path(from.number(), from.smLid()),
                Math.max(MILLISECOND, timeout / RETRIES),
                RETRIES,
                response -> {
                    if (response != null && response.status() == Mad.STATUS_OK) {
                        answered.accept(response);
                    } else {
                        failed.accept(response == null ? Errno.ETIMEDOUT : Errno.EINVAL);
                    }
                });
    }
}
