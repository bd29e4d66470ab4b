package io.rdmasim.sim.event;

import io.rdmasim.api.Errno;
import io.rdmasim.api.WantedConnection;

/** What the processes of apps did. {@code app} is a place in the scenario's list. */
public sealed interface AppEvent extends Event {

    @Kind(name = "app.start", meaning = "An app's process starts.")
    record Start(long time, int node, int app) implements AppEvent {}

    @Kind(name = "app.exit", meaning = "An app's process exits.")
    record Exit(long time, int node, int app) implements AppEvent {}

    @Kind(name = "app.error", meaning = "An app counts an error in its metric `errors`.")
    record ErrorCounted(long time, int node, int app) implements AppEvent {}

    @Kind(
            name = "app.gave_up",
            meaning = "An app gives up this connection or attempt. The `app.error` that follows is for it.")
    record GaveUp(long time, int node, int app, WantedConnection.Ending why, Side side)
            implements AppEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "app.call_failed", meaning = "An app reports that one of its calls has failed.")
    record CallFailed(
            long time,
            int node,
            int app,
            Errno errno,
            @As(Unit.TEXT) String text) implements AppEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "app.tcp_listen", meaning = "A tool listens on a TCP port.")
    record TcpListen(long time, int node, int port) implements AppEvent {}

    @Kind(name = "app.tcp_dial", meaning = "A tool begins a TCP connection, on IPoIB if `ipoib` is 1.")
    record TcpDial(
            long time,
            int node,
            int app,
            boolean ipoib,
            int port,
            @As(Unit.ADDRESS) long peer) implements AppEvent {}

    @Kind(
            name = "app.tcp_failed",
            meaning =
                    "A tool's TCP connection fails, on IPoIB if `ipoib` is 1 and else on the management network. `connected` is 1"
                            + " if it had been made.")
    record TcpFailed(long time, int node, boolean ipoib, int port, boolean connected, Side side)
            implements AppEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "app.corrupt", meaning = "An app receives bytes that are not what was sent.")
    record Corrupt(long time, int node, int app, long bytes) implements AppEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "app.fail", meaning = "An app throws an exception or cannot go on, which ends the run.")
    record Failed(
            long time, int node, String name, @As(Unit.TEXT) String text) implements AppEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "app.print", meaning = "An app prints a line.")
    record Print(
            long time, int node, int app, @As(Unit.TEXT) String text) implements AppEvent, TextEvent {}
}
