package io.rdmasim.kafka;

/** The kinds of service that run shards. */
public enum Role {
    SWITCH("switch-service"),
    SM("sm-service"),
    NODE("node-service");

    private final String service;

    Role(String service) {
        this.service = service;
    }

    @Override
    public String toString() {
        return service;
    }
}
