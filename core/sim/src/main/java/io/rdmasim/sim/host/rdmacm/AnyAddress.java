package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Gid;

/** The IP addresses that name no adapter: the wildcard and loopback. */
final class AnyAddress {
    static final Gid IPV4 = Gid.ofIpv4(0);
    static final Gid IPV6 = Gid.ZERO;
    private static final Gid LOOPBACK_IPV4 = Gid.ofIpv4(0x7f00_0001);
    private static final Gid LOOPBACK_IPV6 = new Gid(0, 1);

    private AnyAddress() {}

    /** Whether the address is one of them, as in cma_any_addr. */
    static boolean is(Gid address) {
        return address.isIpv4()
                ? address.equals(IPV4) || (int) address.guid() >>> 24 == 127
                : address.equals(IPV6) || address.equals(LOOPBACK_IPV6);
    }

    static Gid wildcardLike(Gid address) {
        return address.isIpv4() ? IPV4 : IPV6;
    }

    static Gid loopbackLike(Gid address) {
        return address.isIpv4() ? LOOPBACK_IPV4 : LOOPBACK_IPV6;
    }
}
