package io.rdmasim.sim.ulp.collective;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.host.AppProcess;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * What all machines of a job know before it starts.
 *
 * @param app the app's place in the scenario's list
 * @param size the size of each operation, already rounded to its unit
 * @param port the TCP port of the coordinator, which runs on the first machine
 */
public record CollectiveJob(
        int app,
        String name,
        Ranks ranks,
        CollectiveOp op,
        long size,
        int steps,
        long compute,
        OnError onError,
        boolean crossNic,
        boolean pxn,
        int port,
        QpSettings qp) {
    /** What a job does when a connection fails or a machine is lost. */
    public enum OnError {
        ABORT,
        RECONNECT
    }

    /**
     * The attributes of the queue pairs.
     *
     * @param mtu empty for the port's
     * @param gidIndex empty to look the index up whenever the job connects
     */
    public record QpSettings(
            int timeout,
            int retryCount,
            int rnrRetry,
            int minRnrTimer,
            int trafficClass,
            OptionalInt mtu,
            int pkeyIndex,
            OptionalInt gidIndex) {}

    /** The program of one of the job's machines. */
    public record Part(CollectiveJob job, int machine) implements Function<AppContext, App> {
        @Override
        public App apply(AppContext process) {
            return new Worker((AppProcess) process, job, machine);
        }
    }
}
