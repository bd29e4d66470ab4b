package io.rdmasim.sim.event;

/** What the drivers of upper protocols report. */
public sealed interface DriverEvent extends Event {
    /** A line of the kernel's log. */
    sealed interface LogLine extends DriverEvent, TextEvent {}

    @Kind(name = "kernel.log", meaning = "A driver logs a line.")
    record Log(long time, int node, @As(Unit.TEXT) String text) implements LogLine {}

    @Kind(name = "kernel.log", recorded = Recorded.WHEN_TRACED, meaning = "SDP logs a line for debugging.")
    record DebugLog(long time, int node, @As(Unit.TEXT) String text) implements LogLine {}

    @Kind(
            name = "nvme.keep_alive_expired",
            meaning = "An NVMe-oF target drops a controller that has sent no keep-alive.")
    record KeepAliveExpired(
            long time, int node, @As(Unit.TIME) long silent) implements DriverEvent {}

    @Kind(
            name = "nvme.slow_storage",
            meaning = "An NVMe-oF host gives up an I/O after `timeout_ns`. Its target has said that each I/O"
                    + " takes `io_time_ns`, which is at least that long.")
    record SlowStorage(
            long time,
            int node,
            @As(Unit.TIME) long timeout,
            @As(Unit.TIME) long ioTime) implements DriverEvent {}

    @Kind(
            name = "ipoib.group",
            meaning = "An IPoIB interface joins its broadcast group, and `joined` is 1. If `joined` is 0, the"
                    + " interface has just started, has been flushed, or has failed to join with `status`.")
    record BroadcastMembership(long time, int node, int port, boolean joined, int status) implements DriverEvent {}
}
