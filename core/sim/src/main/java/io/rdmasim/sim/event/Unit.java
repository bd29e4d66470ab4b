package io.rdmasim.sim.event;

/** What a field of an event stands for. */
public enum Unit {
    /** A signed number, or a boolean as 0 or 1. */
    NUMBER,
    /** An {@code int} that is read without a sign. */
    UNSIGNED,
    /** An instant or a span, in picoseconds. */
    TIME,
    /** See {@link Address}. */
    ADDRESS,
    /** A constant of an enum, or a name, which is stored and printed as text. */
    LABEL,
    /** A constant of an enum that is declared in the order of its codes, which is stored and printed as its code. */
    CODE,
    /** Free text, such as the line of a {@link TextEvent} or an app's error message. */
    TEXT
}
