package io.rdmasim.sim.event;

/** An event about one side of a connection. */
public sealed interface SideEvent extends Event
        permits ConnectionEvent,
                WaitEvent.QueuePair,
                WaitEvent.Id,
                WaitEvent.Writer,
                FlowEvent.Transfer,
                RcEvent.Stuck,
                IbCmEvent.Rejected,
                IbCmEvent.Stale,
                IbCmEvent.Timeout,
                IbCmEvent.Close,
                RdmaCmEvent.IdError,
                RcEvent.NotReady,
                RcEvent.AckTimer,
                RcEvent.RequestRefused,
                VerbsEvent.CompletionError,
                VerbsEvent.Violation,
                VerbsEvent.QpEnded,
                VerbsEvent.PostedInError,
                AppEvent.GaveUp,
                CollectiveEvent.Stalled,
                CollectiveEvent.Failed,
                AppEvent.TcpFailed,
                RdmaCmEvent.TimedOut,
                RdmaCmEvent.Slow,
                RdmaCmEvent.Unheeded,
                VerbsEvent.NeighbourTimeout {
    Side side();

    @Override
    default long peer() {
        return side().peer();
    }

    @Override
    default int localId() {
        return side().localId();
    }

    @Override
    default int remoteId() {
        return side().remoteId();
    }

    @Override
    default int qpn() {
        return side().qpn();
    }
}
