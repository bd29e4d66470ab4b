package io.rdmasim.sim.event;

/** An event that is a line for a person to read. */
public sealed interface TextEvent extends Event permits DriverEvent.LogLine, AppEvent.Print {
    String text();
}
