package io.rdmasim.api;

/** What an app tells the run's metrics. It outlives the app's process. */
public interface AppReport {
    /** Declares that the app wants its connection number {@code index} to be up. Indexes count from 0. */
    WantedConnection wantConnection(int index);

    /** Begins work that is meant to end, such as a transfer. It is unfinished until {@link Activity#end}. */
    Activity beginJob();

    /** Begins work that goes on for ever, such as a heartbeat. It is unfinished only if an operation has waited for 100 ms or more. */
    Activity beginLoop();

    /** One unit of the app's work, begun at {@code startedAt}, has just finished. */
    void operation(long startedAt, long bytes);

    /** Received data was compared with what it should be. */
    void checked(long bytes, boolean intact);

    /** The app gave up on some of its work. */
    void error();

    /** The app gave up on work because this id's connection or attempt ended. {@code rdmasim explain} uses the id to find the cause. */
    void error(WantedConnection.Ending why, CmId id);

    /** The app gave up on work because of this queue pair, which it had connected by hand. */
    void error(WantedConnection.Ending why, QueuePair qp);

    /** The app gave up on work because this socket's connection or attempt ended. */
    void error(WantedConnection.Ending why, StreamSocket socket);

    /** Tells {@code rdmasim explain} that a call has failed, just before the error or the ending that follows. It counts nothing. */
    void callFailed(RdmaException refusal);
}
