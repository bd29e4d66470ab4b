package io.rdmasim.kafka;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;

/** The broker holds no run of the id that the user gave. */
public final class NoSuchRunException extends BadInputException {
    private static final long serialVersionUID = 1;

    NoSuchRunException(Bus bus, String runId) {
        this(bus.address(), runId, Spelling.hint(runId, RunTopics.runIds(bus)));
    }

    NoSuchRunException(String broker, String runId, String hint) {
        super(broker, "the broker holds no run '" + runId + "'" + hint);
    }
}
