package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.wire.LinkRate;

/** The settings with which a link comes back up. */
public record LinkChange(
        @Key(doc = "The rate that the link trains to from then on.")
        LinkRate rate) {
    static final String DOC = "Changes the rate that the link trains to, as in `{rate: 1xEDR}`.";

    void applyTo(LinkEnd end) {
        end.retrainAt(rate);
    }
}
