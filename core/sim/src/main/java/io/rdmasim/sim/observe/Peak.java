package io.rdmasim.sim.observe;

/** The results that are the greatest of their values, by their metric names. */
public enum Peak {
    /** The time at which the first sweep without errors ended. */
    SUBNET_UP("sm.subnet_up_s"),
    SA_QUEUE("sa.queue.max"),
    /** The fullest queue of a port of an Ethernet switch. */
    BUFFER("buffer.max_bytes");

    private final String metric;

    Peak(String metric) {
        this.metric = metric;
    }

    public String metric() {
        return metric;
    }
}
