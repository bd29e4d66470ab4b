package io.rdmasim.runner.cluster;

import io.rdmasim.runtime.InfrastructureException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;

/** Hands out loopback ports: the usual ones, or any that are free. */
final class Ports {
    static final String LOOPBACK = "127.0.0.1";
    /** Below the kernel's ephemeral range, so that no outgoing connection takes a port before its process has bound it. */
    private static final int FIRST_FREE = 15_000;

    private static final int LAST_FREE = 32_000;

    private final boolean anyFree;
    private final Set<Integer> taken = new HashSet<>();

    Ports(boolean anyFree) {
        this.anyFree = anyFree;
    }

    int take(int usual) {
        if (anyFree) {
            return new SplittableRandom()
                    .ints(1000, FIRST_FREE, LAST_FREE)
                    .filter(port -> taken.add(port) && isFree(port))
                    .findFirst()
                    .orElseThrow(() -> new InfrastructureException("no free port on " + LOOPBACK));
        }
        if (!isFree(usual)) {
            throw new InfrastructureException(
                    "port " + usual + " of " + LOOPBACK + " is in use; stop what holds it, or give --free-ports");
        }
        return usual;
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
            return true;
        } catch (IOException inUse) {
            return false;
        }
    }
}
