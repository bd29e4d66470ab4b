package io.rdmasim.runner.server;

import io.rdmasim.analysis.RunOverview;
import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.explain.ExplanationReport;
import io.rdmasim.analysis.explain.Ladder;
import io.rdmasim.analysis.explain.LidOwners;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.local.replay.EventQuery;
import io.rdmasim.local.replay.Replay;
import io.rdmasim.runner.page.HeapBudget;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.ExportFile;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.program.NoLauncher;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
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
    /** A connection that a host wants, with its last recorded state. */
    public record Connection(String name, String peer, String state, double sinceS, long losses) {}

    /** The result of a replay. {@code state} holds the tables of each node that was asked for. */
    public record Replayed(
            double untilS,
            long verified,
            boolean digestChecked,
            @Schema(nullable = true) @Nullable String divergence,
            Map<String, List<Table>> state) {}

    /** One message or note of a ladder diagram. */
    public record Rung(double timeS, Ladder.Place place, String text, String lost) {}

    /** A ladder diagram. */
    public record Drawing(String active, String passive, List<Rung> rungs) {}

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
    public Map<String, Object> fabric(@PathParam("id") String id) {
        return RunOverview.fabric(runs.open(id).file().scenario().topology());
    }

    @GET
    @Path("picture")
    @Operation(
            summary = "Get the charts' series, the ports' states and the nodes' load",
            description = "It fills up in the background; ask again until it is `complete`.")
    public Map<String, Object> picture(@PathParam("id") String id) {
        return watches.of(runs.existing(id)).json();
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
            Map<String, Object> json;
            try (Timeline events = run.events()) {
                json = HeapBudget.explain(events, run.file().scenario().topology(), nodes::get)
                        .map(ExplanationReport::json)
                        .orElseThrow(() -> new InfrastructureException(
                                "the run has more events than this server's heap can explain; use 'rdmasim explain "
                                        + id + " --kafka HOST:PORT', or give the server more with JAVA_OPTS=-Xmx"));
            }
            json.put("findings", run.ending().map(StoredRun.Ending::findings).orElse(List.of()));
            return json;
        });
    }

    @GET
    @Path("connections")
    @Operation(summary = "List the connections of which `node` is either side")
    public List<Connection> connections(@PathParam("id") String id, @QueryParam("node") @Nullable String node) {
        RecordedRun run = runs.open(id);
        BitSet nodes = onlyNode(node, null).nodes(run);
        EventText text = new EventText(run.file().scenario().topology());
        LidOwners lids = new LidOwners();
        Map<String, Connection> found = new LinkedHashMap<>();
        try (Timeline events = run.events()) {
            events.forEach(event -> {
                lids.add(event);
                int peer = lids.peerOf(event);
                if (event instanceof ConnectionEvent change
                        && peer >= 0
                        && (nodes.get(event.node()) || nodes.get(peer))) {
                    String name = text.name(event.node()) + "/"
                            + run.file().scenario().apps().get(change.app()).name() + "/" + change.connection();
                    long losses = (found.containsKey(name) ? found.get(name).losses : 0)
                            + (change instanceof ConnectionEvent.Lost ? 1 : 0);
                    found.put(
                            name,
                            new Connection(
                                    name,
                                    text.name(peer),
                                    change instanceof ConnectionEvent.Ended ended
                                            ? ended.why().name()
                                            : "up",
                                    Time.toSeconds(event.time()),
                                    losses));
                }
            });
        }
        return List.copyOf(found.values());
    }

    @GET
    @Path("ladder")
    @Operation(summary = "Get one `connection` as a ladder diagram")
    @APIResponse(responseCode = "200", description = "The ladder")
    @APIResponse(responseCode = "409", description = "An app failed while its host was executed again")
    public Drawing ladder(@PathParam("id") String id, @BeanParam EventParameters parameters) {
        Ladder ladder = runs.inTurn(id, run -> parameters.query().ladder(run, runs::classes, NoLauncher.INSTANCE));
        return new Drawing(
                ladder.active(),
                ladder.passive(),
                ladder.rungs().stream()
                        .map(rung -> new Rung(Time.toSeconds(rung.time()), rung.place(), rung.text(), rung.lost()))
                        .toList());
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
            Scenario scenario = run.file().scenario();
            io.rdmasim.runner.page.Report report = new io.rdmasim.runner.page.Report(scenario);
            try (Timeline events = run.events()) {
                events.forEach(report);
            }
            RunResult result = RunResult.of(scenario, run.file().expectations(), run.total());
            StringWriter html = new StringWriter();
            try {
                report.write(html, id, scenario, result, run.total(), run::events);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return download(html.toString(), "text/html; charset=utf-8", id + ".html");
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
        return download(file, "application/zip", id + ".rdmasim");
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
