package io.rdmasim.runner.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.Deadline;
import io.rdmasim.kafka.LiveRun;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.sim.event.Event;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

@Path("/api/runs/{id}/events")
@Tag(name = "Events")
public class EventsResource {
    /** How often the stream sends a comment line. Only a write reveals that the client has gone. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(5);

    private static final String JSON_LINES = "application/x-ndjson";
    private static final String EVENT_STREAM = "text/event-stream";

    private final Bus bus;
    private final Runs runs;

    EventsResource(Bus bus, Runs runs) {
        this.bus = bus;
        this.runs = runs;
    }

    @GET
    @Produces(JSON_LINES)
    @Operation(summary = "Get the events so far, one JSON object a line")
    @APIResponse(
            responseCode = "200",
            description = "The schema is that of each line",
            content = @Content(mediaType = JSON_LINES, schema = @Schema(ref = "Event")))
    public StreamingOutput stored(@PathParam("id") String id, @BeanParam EventParameters parameters) {
        RecordedRun run = runs.open(id);
        EventText text = new EventText(run.file().scenario().topology());
        Consumer<Consumer<Event>> events = parameters.query().select(run, text);
        return out -> events.accept(event -> write(out, Json.line(text.json(event)) + "\n"));
    }

    /**
     * Streams the events with blocking writes, so that a slow client slows the reading of the broker. The framework's
     * own types for server-sent events would buffer instead.
     */
    @GET
    @Path("stream")
    @Operation(
            summary = "Follow the events from the start, as server-sent events",
            description = "The last is of the type `end`. It takes no `connection`.")
    @APIResponse(
            responseCode = "200",
            description = "The data of each event is an Event, as JSON",
            content = @Content(mediaType = EVENT_STREAM, schema = @Schema(type = SchemaType.STRING)))
    public Response stream(@PathParam("id") String id, @BeanParam EventParameters parameters) {
        if (parameters.connection != null) {
            throw new BadInputException(
                    "connection", "a connection's ids are known only afterwards; ask the stored events for it");
        }
        RecordedRun run = runs.open(id);
        EventText text = new EventText(run.file().scenario().topology());
        Predicate<Event> wanted = parameters.query().over(run);
        StreamingOutput stream = out -> {
            RunListener listener = RunListener.of(event -> {
                text.learn(event);
                if (wanted.test(event)) {
                    write(out, "data: " + Json.line(text.json(event)) + "\n\n");
                }
            });
            try (LiveRun live = new LiveRun(bus, run.id())) {
                for (Deadline quiet = new Deadline(Duration.ZERO); live.step(listener); out.flush()) {
                    if (quiet.hasPassed()) {
                        write(out, ":\n\n");
                        quiet = new Deadline(KEEP_ALIVE);
                    }
                }
            }
            write(out, "event: end\ndata: {}\n\n");
        };
        return Response.ok(stream, EVENT_STREAM).build();
    }

    private static void write(OutputStream out, String text) {
        try {
            out.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
