package io.rdmasim.runner.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rdmasim.analysis.Expectation;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.Time;
import io.rdmasim.bus.Bus;
import io.rdmasim.bus.InfrastructureException;
import io.rdmasim.bus.RecordedRun;
import io.rdmasim.bus.RunStatus;
import io.rdmasim.bus.RunTopics;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.scenario.Scenario;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.List;
import java.util.Map;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jspecify.annotations.Nullable;

/** The runs that the broker holds. The runner keeps no state: every answer is read from the topics. */
@Path("/api/runs")
public class RunsResource {
    /** A run in the list. */
    public record Entry(String runId) {}

    /** {@code state} is running, finished or failed. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Run(
            String runId,
            String state,
            double simulatedS,
            double durationS,
            long rounds,
            @Nullable String error,
            @Nullable Summary summary) {}

    /** As in a run's summary.json. */
    public record Summary(
            long seed,
            String digest,
            boolean passed,
            Map<String, Number> metrics,
            List<Expectation.Verdict> expectations) {}

    /** Why a request failed. */
    public record Problem(String error) {}

    private final Bus bus;

    RunsResource(Bus bus) {
        this.bus = bus;
    }

    @GET
    public List<Entry> list() {
        return RunTopics.runIds(bus).stream().map(Entry::new).toList();
    }

    @GET
    @Path("{id}")
    public Run get(@PathParam("id") String id) {
        RecordedRun run = RecordedRun.open(bus, id);
        RunStatus status = run.status();
        Scenario scenario = run.file().scenario();
        Summary summary = null;
        if (run.isFinished()) {
            RunResult result = RunResult.of(scenario, run.file().expectations(), run.total());
            summary =
                    new Summary(scenario.seed(), result.digest(), result.passed(), result.metrics(), result.verdicts());
        }

        return new Run(
                id,
                run.state(),
                Time.toSeconds(status.simulated()),
                Time.toSeconds(scenario.duration()),
                status.rounds(),
                summary != null ? null : status.failure(),
                summary);
    }

    @ServerExceptionMapper
    RestResponse<Problem> unknownRun(BadInputException failure) {
        return RestResponse.status(RestResponse.Status.NOT_FOUND, new Problem(String.valueOf(failure.getMessage())));
    }

    @ServerExceptionMapper
    RestResponse<Problem> brokerFailed(InfrastructureException failure) {
        return RestResponse.status(
                RestResponse.Status.SERVICE_UNAVAILABLE, new Problem(String.valueOf(failure.getMessage())));
    }
}
