package io.rdmasim.sim.event;

/** An event that is a failure, or a step to one, and so has a cause that can be looked for. */
public sealed interface FailureEvent extends Event
        permits ConnectionEvent.Ended,
                RcEvent.Stuck,
                IbCmEvent.Refused,
                IbCmEvent.RejSent,
                IbCmEvent.Rejected,
                IbCmEvent.Stale,
                IbCmEvent.Timeout,
                IbCmEvent.Close,
                RdmaCmEvent.IdError,
                RcEvent.RequestRefused,
                VerbsEvent.CompletionError,
                VerbsEvent.CqOverrun,
                VerbsEvent.NeighbourTimeout,
                VerbsEvent.CallRefused,
                VerbsEvent.QpEnded,
                AppEvent.GaveUp,
                AppEvent.CallFailed,
                AppEvent.TcpFailed,
                AppEvent.Corrupt,
                AppEvent.Failed,
                CollectiveEvent.Failed,
                ProgramEvent.Exited {
    <R> R accept(Visitor<R> visitor);

    /** Has a method for each kind, so that a new kind does not compile until it can be explained. */
    interface Visitor<R> {
        R visit(IbCmEvent.Refused event);

        R visit(IbCmEvent.RejSent event);

        R visit(IbCmEvent.Rejected event);

        R visit(IbCmEvent.Stale event);

        R visit(IbCmEvent.Timeout event);

        R visit(IbCmEvent.Close event);

        R visit(RdmaCmEvent.IdError event);

        R visit(RcEvent.Stall event);

        R visit(RcEvent.RetriesSpent event);

        R visit(RcEvent.RequestRefused event);

        R visit(VerbsEvent.CompletionError event);

        R visit(VerbsEvent.CqOverrun event);

        R visit(VerbsEvent.NeighbourTimeout event);

        R visit(VerbsEvent.CallRefused event);

        R visit(ConnectionEvent.Lost event);

        R visit(ConnectionEvent.Failed event);

        R visit(VerbsEvent.QpEnded event);

        R visit(AppEvent.GaveUp event);

        R visit(AppEvent.CallFailed event);

        R visit(AppEvent.TcpFailed event);

        R visit(AppEvent.Corrupt event);

        R visit(AppEvent.Failed event);

        R visit(CollectiveEvent.Failed event);

        R visit(ProgramEvent.Exited event);
    }
}
