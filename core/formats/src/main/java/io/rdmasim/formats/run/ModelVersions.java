package io.rdmasim.formats.run;

import io.rdmasim.sim.scenario.Scenario;
import java.util.Map;
import java.util.Optional;

/** Says which release can execute a run that another model recorded. */
public final class ModelVersions {
    /** The last release of each earlier model version. The versions before the first were never released. */
    private static final Map<Integer, String> RELEASES = Map.of(5, "rdmasim 0.1.0 (commit b7aad64)");

    private ModelVersions() {}

    /** Describes why this release cannot execute a run of that model version. The result is empty if it can. */
    public static Optional<String> mismatch(int version) {
        if (version == Scenario.MODEL_VERSION) {
            return Optional.empty();
        }
        String able = version > Scenario.MODEL_VERSION
                ? "a later release"
                : RELEASES.getOrDefault(version, "the build that recorded it");
        return Optional.of("the run has model version %s, but this release has %s, so only %s can execute it again"
                .formatted(version, Scenario.MODEL_VERSION, able));
    }
}
