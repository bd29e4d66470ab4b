package io.rdmasim.sim.event;

/** What the real programs of apps did. {@code app} is a place in the scenario's list, and {@code name} is that app's name. */
public sealed interface ProgramEvent extends Event {
    @Kind(name = "program.start", meaning = "A real program is started, with this command.")
    record Started(
            long time,
            int node,
            int app,
            String name,
            @As(Unit.TEXT) String text) implements ProgramEvent {}

    @Kind(
            name = "program.exit",
            meaning = "A real program ends, other than by a fault. `signal` is 0 unless one has killed it."
                    + " `text` is the last line on its standard error.")
    record Exited(
            long time,
            int node,
            int app,
            String name,
            int status,
            int signal,
            @As(Unit.TIME) long since,
            @As(Unit.TEXT) String text)
            implements ProgramEvent, FailureEvent {
        public boolean isSuccess() {
            return status == 0 && signal == 0;
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }
}
