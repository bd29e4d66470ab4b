package io.rdmasim.sim.event;

import io.rdmasim.api.WantedConnection;

/** What became of a connection that an app wants to have. */
public sealed interface ConnectionEvent extends SideEvent {
    /** The app's place in the scenario's list. */
    int app();

    /** The app's own number for the connection. */
    int connection();

    /** The end of a connection, or of an attempt to make one. */
    sealed interface Ended extends ConnectionEvent, FailureEvent {
        WantedConnection.Ending why();
    }

    @Kind(name = "connection.established", meaning = "An app's connection comes up.")
    record Established(long time, int node, int app, int connection, Side side) implements ConnectionEvent {}

    @Kind(
            name = "connection.closed",
            meaning = "A real program closes a connection. It is also recorded for a connection that is down"
                    + " when its program exits with success.")
    record Closed(long time, int node, int app, int connection, Side side) implements ConnectionEvent {}

    @Kind(name = "connection.lost", meaning = "An app loses a connection that was up.")
    record Lost(long time, int node, int app, int connection, WantedConnection.Ending why, Side side) implements Ended {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "connection.failed", meaning = "An attempt to connect fails.")
    record Failed(long time, int node, int app, int connection, WantedConnection.Ending why, Side side)
            implements Ended {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }
}
