package io.rdmasim.api;

/** What a port is cabled to. */
public enum LinkLayer {
    INFINIBAND,
    /** RoCE: every address needs a GID, and there are no LIDs. */
    ETHERNET
}
