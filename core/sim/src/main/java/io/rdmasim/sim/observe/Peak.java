package io.rdmasim.sim.observe;

/** The results that are the greatest of their values, by their metric names. */
public enum Peak {
    SA_QUEUE("sa.queue.max"),
    /** The fullest queue of a port of a switch. */
    BUFFER("buffer.max_bytes"),
    /** The longest that one I/O took. */
    NVME_IO_STALL("nvme.io_stall.max_s");

    private final String metric;

    Peak(String metric) {
        this.metric = metric;
    }

    public String metric() {
        return metric;
    }
}
