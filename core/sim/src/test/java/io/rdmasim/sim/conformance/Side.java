package io.rdmasim.sim.conformance;

/** The two hosts of a recording. */
enum Side {
    A("h0"),
    B("h1");

    final String host;

    Side(String host) {
        this.host = host;
    }

    Side other() {
        return this == A ? B : A;
    }
}
