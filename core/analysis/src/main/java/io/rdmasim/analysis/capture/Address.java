package io.rdmasim.analysis.capture;

import io.rdmasim.api.Gid;

/** A port as packets name it: by its IP address or GID on RoCE, and by its LID on InfiniBand. */
record Address(Gid gid, int lid) {
    static Address of(Gid gid) {
        return new Address(gid, 0);
    }

    static Address ofLid(int lid) {
        return new Address(Gid.ZERO, lid);
    }

    @Override
    public String toString() {
        return gid.equals(Gid.ZERO)
                ? "lid:" + lid
                : gid.isIpv4() ? gid.toString().substring("::ffff:".length()) : gid.toString();
    }
}
