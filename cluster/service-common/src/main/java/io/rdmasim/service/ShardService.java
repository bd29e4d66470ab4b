package io.rdmasim.service;

import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.formats.run.RunIds;
import io.rdmasim.http.BrokerConfig;
import io.rdmasim.kafka.Role;
import io.rdmasim.kafka.ShardKeeper;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Simulation;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.NotFoundException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Keeps the service attached to the broker for as long as it runs. */
@Singleton
public class ShardService {
    private final ShardKeeper keeper;

    ShardService(
            Role role,
            BrokerConfig broker,
            @ConfigProperty(name = "rdmasim.instance") String instance,
            @ConfigProperty(name = "rdmasim.classpath") Optional<String> classpath,
            @ConfigProperty(name = "rdmasim.program-dirs") Optional<String> programDirs) {
        keeper = new ShardKeeper(
                broker::connect,
                role,
                role + "@" + instance + "/" + ProcessHandle.current().pid(),
                classpath.orElse(""),
                ProgramDirs.parse(programDirs.orElse("")));
    }

    /** What {@code look} finds in the shards of a run that are held here, between two rounds. */
    public <T> List<T> inspect(String given, BiFunction<Simulation, Scenario, Stream<T>> look) {
        String runId = RunIds.complete(
                        given,
                        keeper.holdings().stream()
                                .map(ShardKeeper.Holding::runId)
                                .toList())
                .orElse(given);
        List<List<T>> found = keeper.inspect(
                runId, (shard, scenario) -> look.apply(shard, scenario).toList());
        if (found.isEmpty()) {
            throw new NotFoundException("this service holds no shard of a run '" + runId + "'");
        }
        return found.stream().flatMap(List::stream).toList();
    }

    ShardKeeper keeper() {
        return keeper;
    }

    void start(@Observes StartupEvent event) {
        keeper.start();
    }

    void stop(@Observes ShutdownEvent event) {
        keeper.close();
    }
}
