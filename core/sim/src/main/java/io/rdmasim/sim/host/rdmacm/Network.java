package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.wire.PathRecord;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What rdma_cm does differently on each link layer. Addresses are IP addresses, held as GIDs. */
public interface Network {

    /**
     * The path that an id wants.
     *
     * @param ackTimeout 0 unless the id has set one
     */
    record RouteQuery(
            Gid source,
            Gid destination,
            long serviceId,
            int flowLabel,
            int typeOfService,
            int ackTimeout,
            long timeout) {}

    /** The host's own address from which {@code destination} is reached, or null if it has none of that kind. */
    @Nullable
    Gid sourceFor(Gid destination);

    /** Finds the GID of the port that has an address. */
    void resolveAddress(Gid address, long timeout, Consumer<Gid> found, Consumer<Errno> failed);

    /** Resolves a route and answers later, never during the call. Returns an action that cancels the query. */
    Runnable resolveRoute(RouteQuery query, Consumer<PathRecord> found, Consumer<Errno> failed);

    /**
     * Joins an IPv4 group and answers later. {@code failed} may follow {@code joined}. Returns an action that leaves
     * the group.
     */
    Runnable join(Gid group, ServiceSpace space, Consumer<AhAttributes> joined, Consumer<Errno> failed);

    /** The port has gone down or changed its LID, or a new manager has asked it to register again. */
    void registrationsLost();
}
