package io.rdmasim.runner.server;

import io.rdmasim.analysis.explain.Explainer;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.local.replay.EventQuery;
import io.rdmasim.local.replay.Replay;
import io.rdmasim.runner.page.Causes;
import io.rdmasim.runner.page.ConnectionLog;
import io.rdmasim.runner.page.FabricJson;
import io.rdmasim.runner.page.HeapBudget;
import io.rdmasim.runner.page.LadderJson;
import io.rdmasim.runner.page.MapShades;
import io.rdmasim.runner.page.Report;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.ExportFile;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.rounds.Injection;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.scenario.program.NoLauncher;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

@Path("/api/runs/{id}")
@Tag(name = "Views", description = "Looking at a run, while it goes on or afterwards")
public class ViewsResource {
    /** A ladder holds this many of the data packets that arrived. A bandwidth test sends millions. */
    private static final int MOST_DATA_PACKETS = 2000;

    /** The result of a replay. {@code state} holds the tables of each node that was asked for. */
    public record Replayed(
            double untilS,
            long verified,
            boolean digestChecked,
            @Schema(nullable = true) @Nullable String divergence,
            Map<String, List<Table>> state) {}

    private final Runs runs;
    private final Watches watches;

    ViewsResource(Runs runs, Watches watches) {
        this.runs = runs;
        this.watches = watches;
    }

    @GET
    @Path("scenario")
    @Produces(Runs.TEXT)
    @Operation(summary = "Get the scenario that repeats the run, live faults included")
    public String scenario(@PathParam("id") String id) {
        return runs.open(id).file().text().yaml();
    }

    @GET
    @Path("fabric")
    @Operation(summary = "Get the nodes and cables")
    public FabricJson fabric(@PathParam("id") String id) {
        return FabricJson.of(runs.open(id).file().scenario());
    }

    @GET
    @Path("picture")
    @Operation(
            summary = "Get the series, the ports' states, the nodes' load and what the apps printed",
            description = "It fills up in the background; ask again until it is `complete`.")
    public Map<String, Object> picture(@PathParam("id") String id) {
        return watches.of(runs.existing(id)).json();
    }

    @GET
    @Path("frame")
    @Operation(summary = "Get each node's load, and its failures and drops, around the time `at`")
    public MapShades.Frame frame(@PathParam("id") String id, @QueryParam("at") @DefaultValue("0") String at) {
        return watches.of(runs.existing(id)).frameAt(Setting.of("at", "", at).time());
    }

    @GET
    @Path("injections")
    @Operation(summary = "List the run's answers to the faults that were injected, in order")
    public List<Injection> injections(@PathParam("id") String id) {
        return runs.open(id).injections();
    }

    @GET
    @Path("causes")
    @Operation(summary = "Get the worst root causes, with the host and the connection of each example")
    public Causes.Summary causes(@PathParam("id") String id) {
        return runs.inTurn(id, run -> new Causes(run.file().scenario(), explainer(run)).summary());
    }

    @GET
    @Path("explain")
    @Operation(summary = "Get the failures by root cause")
    @APIResponse(
            responseCode = "200",
            description = "The explanation",
            content = @Content(mediaType = "application/json", schema = @Schema(ref = "Explanation")))
    public Map<String, Object> explain(@PathParam("id") String id, @QueryParam("node") @Nullable String node) {
        return runs.inTurn(id, run -> {
            BitSet nodes = onlyNode(node, null).nodes(run);
            Map<String, Object> json = ExplanationReport.json(explainer(run).explain(nodes::get));
            json.put("findings", run.ending().map(StoredRun.Ending::findings).orElse(List.of()));
            return json;
        });
    }

    @GET
    @Path("connections")
    @Operation(summary = "List the connections of which `node` is either side")
    public List<ConnectionLog.Connection> connections(
            @PathParam("id") String id, @QueryParam("node") @Nullable String node) {
        return peers(id, node).connections();
    }

    @GET
    @Path("peers")
    @Operation(summary = "Get the connections of `node`, and the other hosts that it has had to do with")
    public ConnectionLog.Found peers(@PathParam("id") String id, @QueryParam("node") @Nullable String node) {
        RecordedRun run = runs.open(id);
        ConnectionLog log =
                new ConnectionLog(run.file().scenario(), onlyNode(node, null).nodes(run)::get);
        try (Timeline events = run.events()) {
            events.forEach(log);
        }
        return log.found();
    }

    @GET
    @Path("ladder")
    @Operation(summary = "Get one `connection` as a ladder diagram")
    @APIResponse(responseCode = "200", description = "The ladder")
    @APIResponse(responseCode = "409", description = "An app failed while its host was executed again")
    public LadderJson ladder(@PathParam("id") String id, @BeanParam EventParameters parameters) {
        return LadderJson.of(runs.inTurn(
                id, run -> parameters.query().ladder(run, runs::classes, NoLauncher.INSTANCE, MOST_DATA_PACKETS)));
    }

    @GET
    @Path("replay")
    @Operation(summary = "Execute the run again, verify it, and get the state of `node` at `until`")
    @APIResponse(responseCode = "200", description = "The outcome")
    @APIResponse(responseCode = "409", description = "An app failed while the run was executed again")
    public Replayed replay(
            @PathParam("id") String id,
            @QueryParam("node") @Nullable String node,
            @QueryParam("until") @Nullable String until) {
        EventQuery query = onlyNode(node, until);
        return runs.inTurn(id, run -> {
            BitSet nodes = query.nodes(run);
            if (run.file().hasPrograms()) {
                throw new BadInputException(
                        id, "real programs cannot be started over HTTP; use 'rdmasim replay --allow-programs'");
            }
            try (Replay replay = new Replay(
                    run, run.executable(runs::classes), new Replay.Plan(nodes, Detail.notableOnly(), null))) {
                Replay.Verification verification = replay.runUntil(query.last(), RunListener.of(event -> {}));
                Map<String, List<Table>> state = new LinkedHashMap<>();
                nodes.stream()
                        .filter(any -> node != null)
                        .forEach(each -> state.put(
                                run.file().scenario().topology().node(each).name(), replay.inspect(each)));
                return new Replayed(
                        Time.toSeconds(verification.until()),
                        verification.verified(),
                        verification.digestChecked(),
                        verification.divergence(),
                        state);
            }
        });
    }

    @GET
    @Path("report")
    @Operation(summary = "Get report.html of a finished run")
    @APIResponse(
            responseCode = "200",
            description = "The report",
            content = @Content(mediaType = "text/html", schema = @Schema(type = SchemaType.STRING)))
    @APIResponse(responseCode = "409", description = "The run has not finished")
    public Response report(@PathParam("id") String id) {
        return runs.inTurn(id, run -> {
            if (!run.isFinished()) {
                throw new ClientErrorException("the run has not finished", Response.Status.CONFLICT);
            }
            return download(Report.of(run), "text/html; charset=utf-8", run.id() + ".html");
        });
    }

    @GET
    @Path("export")
    @Operation(summary = "Get the run as one file")
    @APIResponse(
            responseCode = "200",
            description = "The export",
            content =
                    @Content(
                            mediaType = "application/zip",
                            schema = @Schema(type = SchemaType.STRING, format = "binary")))
    public Response export(@PathParam("id") String id) {
        RecordedRun run = runs.open(id);
        StreamingOutput file = out -> {
            java.nio.file.Path folder = Files.createTempDirectory("rdmasim");
            try {
                ExportFile.write(run, folder.resolve("run"));
                Files.copy(folder.resolve("run"), out);
            } finally {
                Files.deleteIfExists(folder.resolve("run"));
                Files.delete(folder);
            }
        };
        return download(file, "application/zip", run.id() + ".rdmasim");
    }

    private static Explainer explainer(RecordedRun run) {
        try (Timeline events = run.events()) {
            return HeapBudget.load(events, run.file().scenario().topology())
                    .orElseThrow(() -> new InfrastructureException(
                            "the run has more events than this server's heap can explain; use 'rdmasim explain "
                                    + run.id() + " --kafka HOST:PORT', or give the server more with JAVA_OPTS=-Xmx"));
        }
    }

    private static Response download(Object body, String type, String name) {
        return Response.ok(body, type)
                .header("Content-Disposition", "attachment; filename=\"" + name + "\"")
                .build();
    }

    private static EventQuery onlyNode(@Nullable String node, @Nullable String until) {
        return new EventQuery("", node, null, null, null, null, until);
    }
}
