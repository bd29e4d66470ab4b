package io.rdmasim.runtime.rounds;

/** The special values of the source and destination in a record's key. Other values are shard numbers. */
public final class Parties {
    /** The shard that coordinates the rounds. */
    public static final int HUB = 0;

    /** The process that starts the run and reads its results. */
    public static final int RUNNER = -1;

    /** The source of live commands. Their records have no sequence numbers. */
    public static final int REMOTE = -2;

    /** The destination that distinguishes amendments from the shards' results. */
    public static final int AMENDMENTS = -2;

    private Parties() {}
}
