package io.rdmasim.sim.event;

/** What the processes of apps did. {@code app} is a place in the scenario's list. */
public sealed interface AppEvent extends Event {

    @Kind(name = "app.start", meaning = "A process starts.")
    record Start(long time, int node, int app) implements AppEvent {}

    @Kind(name = "app.exit", meaning = "A process exits.")
    record Exit(long time, int node, int app) implements AppEvent {}

    @Kind(name = "app.error", meaning = "An app counts an error.")
    record ErrorCounted(long time, int node, int app) implements AppEvent {}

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
