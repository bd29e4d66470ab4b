package io.rdmasim.runtime.rounds;

/** The numbers that a record's key has for its source and its destination, besides those of ordinary shards. */
public final class Parties {
    /** The shard that closes the rounds. */
    public static final int HUB = 0;

    /** Whoever starts the run and reads its results. */
    public static final int RUNNER = -1;

    /** As a source: whoever sends a live command. Such records are not numbered. */
    public static final int REMOTE = -2;

    /** As a destination: it tells amendments from the shards' results. */
    public static final int AMENDMENTS = -2;

    private Parties() {}
}
