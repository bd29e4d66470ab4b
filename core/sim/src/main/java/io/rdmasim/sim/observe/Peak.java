package io.rdmasim.sim.observe;

/** The metrics that report a maximum, with their names. */
public enum Peak {
    SA_QUEUE("sa.queue.max"),
    /** The most bytes that were queued at any switch port. */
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
