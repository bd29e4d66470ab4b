package io.rdmasim.bus;

/** The kinds of service that run shards. */
public enum Role {
    SWITCH("switch-service"),
    SM("sm-service"),
    NODE("node-service");

    private final String service;

    Role(String service) {
        this.service = service;
    }

    /** The name of both the role's work topic and its consumer group. */
    String board() {
        return "rdmasim.work." + service;
    }

    @Override
    public String toString() {
        return service;
    }
}
