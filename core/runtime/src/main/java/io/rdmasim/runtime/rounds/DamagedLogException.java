package io.rdmasim.runtime.rounds;

import io.rdmasim.proto.RecordKey;

/** A run's records are inconsistent. The message is shown to the user unchanged. */
public final class DamagedLogException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DamagedLogException(String message) {
        super(message);
    }

    static DamagedLogException twoVersions(String partition, RecordKey key) {
        return new DamagedLogException(
                "%s has two versions of record %s from shard %s, in round %s: one is damaged, or an app is not deterministic"
                        .formatted(partition, key.getSequence(), key.getSource(), key.getRound()));
    }

    static DamagedLogException gap(String partition, long missing, RecordKey next) {
        return new DamagedLogException("%s lacks record %s from shard %s, before round %s"
                .formatted(partition, missing, next.getSource(), next.getRound()));
    }
}
