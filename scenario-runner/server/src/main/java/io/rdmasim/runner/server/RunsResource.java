package io.rdmasim.runner.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Counter;
import io.rdmasim.api.Time;
import io.rdmasim.formats.run.RunIds;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.CommandSender;
import io.rdmasim.kafka.KafkaRun;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.runner.page.RunJson;
import io.rdmasim.sim.observe.Detail;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.headers.Header;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

@Path("/api/runs")
@Tag(name = "Runs", description = "Starting and steering")
public class RunsResource {
    /** A run in the list. */
    public record Entry(String runId) {}

    /** A run that has been started. */
    public record Started(String runId, List<String> warnings) {}

    /**
     * An injected fault. {@code atS} is its start in seconds, or null if the run has not taken it yet, as when it is
     * paused.
     */
    public record Injected(
            @Schema(nullable = true) @Nullable Double atS) {}

    private static final String SENT = "The run has been given the command";

    private final Bus bus;
    private final Runs runs;
    private final Watches watches;
    private final ScenarioFolder scenarios;
    private final Counter started;
    private final Counter commands;

    RunsResource(Bus bus, Runs runs, Watches watches, ScenarioFolder scenarios, RunnerMeters meters) {
        this.bus = bus;
        this.runs = runs;
        this.watches = watches;
        this.scenarios = scenarios;
        started = meters.started;
        commands = meters.commands;
    }

    @GET
    @Operation(summary = "List the runs on the broker")
    public List<Entry> list() {
        return RunTopics.runIds(bus).stream().map(Entry::new).toList();
    }

    @POST
    @Operation(
            summary = "Start a run",
            description =
                    "The body is a scenario, in YAML or JSON. Without one, `scenario` names a file of the scenario folder.")
    @RequestBody(
            required = false,
            content = {
                @Content(mediaType = "application/yaml", schema = @Schema(type = SchemaType.OBJECT)),
                @Content(mediaType = "application/json", schema = @Schema(type = SchemaType.OBJECT))
            })
    @APIResponse(
            responseCode = "201",
            description = "The run has been posted for the services",
            headers =
                    @Header(
                            name = "Location",
                            description = "The path of the run",
                            schema = @Schema(type = SchemaType.STRING)),
            content = @Content(mediaType = "application/json", schema = @Schema(implementation = Started.class)))
    public RestResponse<Started> start(
            @QueryParam("scenario") @Nullable String name,
            @QueryParam("seed") @Nullable String seed,
            @Parameter(description = "PATH=VALUE, as for --set") @QueryParam("set") List<String> changes,
            @QueryParam("pace") @DefaultValue("0") String pace,
            byte @Nullable [] body) {
        ScenarioFile file = scenarios.read(
                text(body),
                name,
                Stream.concat(
                                changes.stream(),
                                Stream.ofNullable(seed)
                                        .map(number -> "seed="
                                                + Setting.of("seed", "", number)
                                                        .integer(Long.MIN_VALUE, Long.MAX_VALUE)))
                        .toList());
        file.requireOwnManager();
        String id = RunIds.next(name == null ? "run" : name);
        KafkaRun run = new KafkaRun(bus, id, file, Detail.notableOnly(), pace(pace));
        run.start();
        started.increment();
        return RestResponse.ResponseBuilder.create(
                        RestResponse.Status.CREATED,
                        new Started(
                                id,
                                Stream.concat(file.warnings().stream(), run.warnings().stream())
                                        .toList()))
                .header("Location", "/api/runs/" + id)
                .build();
    }

    @GET
    @Path("{id}")
    @Operation(summary = "Get a run's state and progress, and at its end the summary")
    @APIResponse(
            responseCode = "200",
            description = "The run",
            content = @Content(mediaType = "application/json", schema = @Schema(ref = "Run")))
    public Map<String, Object> get(@PathParam("id") String id) {
        return RunJson.of(runs.open(id));
    }

    @DELETE
    @Path("{id}")
    @Operation(summary = "Delete a run that has ended, or with `force=true` any run")
    @APIResponse(responseCode = "204", description = "The run has been deleted")
    @APIResponse(responseCode = "409", description = "The run has not ended")
    public void delete(@PathParam("id") String id, @QueryParam("force") boolean force) {
        RunTopics topics = RunTopics.toDelete(bus, id);
        if (!force && topics.isRunning(bus)) {
            throw new ClientErrorException(
                    "the run has not ended; stop it first, or add ?force=true", Response.Status.CONFLICT);
        }
        watches.forget(topics.runId());
        topics.delete(bus);
    }

    @POST
    @Path("{id}/faults")
    @Operation(
            summary = "Inject a fault",
            description = "The body is one fault, in YAML or JSON. Its `at` counts from now.")
    @RequestBody(
            content = {
                @Content(mediaType = "application/yaml", schema = @Schema(type = SchemaType.OBJECT)),
                @Content(mediaType = "application/json", schema = @Schema(type = SchemaType.OBJECT))
            })
    public Injected inject(@PathParam("id") String id, byte @Nullable [] body) {
        OptionalLong at = sender(id).inject(text(body));
        return new Injected(at.isPresent() ? Time.toSeconds(at.getAsLong()) : null);
    }

    @POST
    @Path("{id}/pause")
    @Operation(summary = "Hold a run")
    @APIResponse(responseCode = "204", description = SENT)
    public void pause(@PathParam("id") String id) {
        sender(id).setPaused(true);
    }

    @POST
    @Path("{id}/resume")
    @Operation(summary = "Let a run go on")
    @APIResponse(responseCode = "204", description = SENT)
    public void resume(@PathParam("id") String id) {
        sender(id).setPaused(false);
    }

    @POST
    @Path("{id}/pace")
    @Operation(summary = "Limit a run to `value` simulated seconds per second; 0 for no limit")
    @APIResponse(responseCode = "204", description = SENT)
    public void pace(
            @PathParam("id") String id,
            @Parameter(required = true) @QueryParam("value") @DefaultValue("") String value) {
        sender(id).setPace(pace(value));
    }

    @POST
    @Path("{id}/stop")
    @Operation(summary = "End a run where it stands")
    @APIResponse(responseCode = "204", description = SENT)
    public void stop(@PathParam("id") String id) {
        sender(id).stop();
    }

    private CommandSender sender(String id) {
        CommandSender sender = new CommandSender(bus, runs.existing(id));
        commands.increment();
        return sender;
    }

    private static double pace(String text) {
        return Setting.of("pace", "", text).number(0, Integer.MAX_VALUE);
    }

    private static String text(byte @Nullable [] body) {
        return body == null ? "" : new String(body, UTF_8);
    }
}
