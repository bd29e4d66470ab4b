package io.rdmasim.kafka;

import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.programs.LoadedFiles;
import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.programs.NativeLauncher;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.recorded.RunDefinition;
import io.rdmasim.sim.scenario.Deployment;
import io.rdmasim.sim.scenario.Scenario;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Decides whether a service starts the real programs of a shard, and keeps the record of the files that they load. */
final class ShardPrograms {
    private ShardPrograms() {}

    /**
     * Returns the run's scenario, with a launcher if the shard has programs. Throws {@link BadInputException} if the
     * service may not start them, or has other files than the runner or an earlier holder had.
     *
     * @param loaded what the holders of the run's shards have loaded so far
     */
    static Scenario grant(
            RunDefinition run,
            int shard,
            ProgramDirs dirs,
            Set<FileChecksum> loaded,
            Consumer<StatusNote.Builder> notes) {
        Scenario scenario = run.file().scenario();
        boolean hasPrograms = scenario.apps().stream()
                .filter(Deployment::real)
                .flatMap(app -> app.programs().keySet().stream())
                .anyMatch(node -> run.map().shardOf(node) == shard);
        if (!hasPrograms) {
            return scenario;
        }
        dirs.check(scenario.realPrograms());
        Set<FileChecksum> known = new LinkedHashSet<>(run.programFiles());
        known.addAll(loaded);
        FileChecksum.verify(known, scenario.realPrograms());
        LoadedFiles files = new LoadedFiles(file -> {
            if (!known.contains(file)) {
                notes.accept(StatusNote.newBuilder().setLoaded(file.encode()));
            }
        });
        return scenario.with(new NativeLauncher(/* postMortem= */ null, files));
    }
}
