package io.rdmasim.sim.rig;

/** A piece of a test's scenario. {@link Parts} makes them. */
@FunctionalInterface
public interface Part {
    void addTo(ScenarioBuilder scenario);
}
