package io.rdmasim.sim.observe;

/** Something that one node saw, and that only means much beside what others saw: a loss, or the sweep that made it good. */
public record Spell(Kind kind, long from, long until) {
    /** A loss is an instant. A sweep runs from its start to the step that it is named for. */
    public enum Kind {
        /** Of a cable between switches. */
        LINK_LOST,
        MASTER_LOST,
        ROUTED,
        CONFIGURED
    }
}
