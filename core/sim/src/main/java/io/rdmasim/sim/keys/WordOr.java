package io.rdmasim.sim.keys;

import java.util.Optional;

/** The value of a key that takes either one of a few words or something else. Exactly one component is present. */
public record WordOr<W extends Enum<W>, T>(Optional<W> word, Optional<T> value) {
    public boolean is(W wanted) {
        return word.isPresent() && word.get().equals(wanted);
    }
}
