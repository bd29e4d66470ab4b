package io.rdmasim.runner.server;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.io.IOException;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

@Path("/api/scenarios")
@Tag(name = "Scenarios")
public class ScenariosResource {
    private final ScenarioFolder folder;

    ScenariosResource(ScenarioFolder folder) {
        this.folder = folder;
    }

    @GET
    @Operation(summary = "List the scenario folder")
    public List<String> list() throws IOException {
        return folder.names();
    }

    @GET
    @Path("{name:.+}")
    @Produces(Runs.TEXT)
    @Operation(summary = "Get a scenario's text")
    public String text(@PathParam("name") String name) {
        return folder.text(name);
    }
}
