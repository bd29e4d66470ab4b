package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.engine.Digest;

/** An IP address with a port. An IPv4 address is held mapped into IPv6. */
public record TransportAddress(Gid ip, int port) {
    long foldInto(long digest) {
        return Digest.fold(Digest.fold(Digest.fold(digest, ip.prefix()), ip.guid()), port);
    }

    @Override
    public String toString() {
        return (ip.isIpv4() ? ip.toString().substring("::ffff:".length()) : "[" + ip + "]") + ":" + port;
    }
}
